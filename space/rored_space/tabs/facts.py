"""Text or a file in; marked text, facts and a graph out."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import gradio as gr

from rored.files.documents import Document
from rored.formats import FORMATS
from rored.formats.page import Language, relation_label, render_results
from rored.formats.result import Result
from rored_space import inputs
from rored_space.service import LOWEST_SCORE, Service, export
from rored_space.views import notice
from rored_space.words import EXAMPLES, say

# The browser makes the file, so the server has none to keep or to serve.
_SAVE = """(file) => {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([file.content], {type: "application/octet-stream"}));
    link.download = file.name;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}"""


def add_facts_tab(service: Service, language: Language) -> None:
    def show(results: list[Result], threshold: float, relations: list[str]) -> str:
        if not any(result.extraction.text.strip() for result in results):
            return notice(say("empty", language))
        return render_results(service.choose(results, threshold, relations), language)

    def offered(results: list[Result]) -> list[tuple[str, str]]:
        found = {triple.relation for result in results for triple in result.triples}
        return sorted((relation_label(relation, language), relation) for relation in found)

    def answer(read: Callable[[], list[Document]], threshold: float) -> tuple[list[Result], Any, str]:
        try:
            results = service.read(read())
        except inputs.Refusal as refusal:
            return [], gr.update(choices=[], value=[]), notice(refusal.in_language(language))
        return results, gr.update(choices=offered(results), value=[]), show(results, threshold, [])

    def from_text(text: str, threshold: float) -> tuple[Any, ...]:
        return answer(lambda: inputs.typed(text), threshold)

    def from_file(path: str, threshold: float) -> tuple[Any, ...]:
        results, choices, view = answer(lambda: inputs.uploaded(Path(path)), threshold)
        return results, choices, view, "\n\n".join(result.document.text for result in results) if results else gr.skip()

    def filtered(results: list[Result], threshold: float, relations: list[str]) -> Any:
        return show(results, threshold, relations) if results else gr.skip()

    def to_file(results: list[Result], threshold: float, relations: list[str], name: str) -> dict[str, str]:
        format_ = FORMATS[name]
        content = format_.file_start + export(service.choose(results, threshold, relations), format_)
        return {"name": f"rored{format_.suffixes[0]}", "content": content}

    first = service.read(inputs.typed(EXAMPLES[0]))
    results = gr.State(first)
    text = gr.Textbox(
        EXAMPLES[0], label=say("text", language), info=say("limits", language, **inputs.LIMITS), lines=3, max_lines=10
    )
    with gr.Row():
        run = gr.Button(say("extract", language), variant="primary", min_width=130)
        upload = gr.UploadButton(say("upload", language), min_width=130)
    examples = gr.Dataset(
        label=say("examples", language),
        components=[text],
        samples=[[example] for example in EXAMPLES],
        sample_labels=say("example_names", language).split("|"),
    )
    with gr.Row():
        threshold = gr.Slider(LOWEST_SCORE, 1, service.threshold, step=0.01, label=say("threshold", language))
        relations = gr.Dropdown(
            offered(first), value=[], multiselect=True, allow_custom_value=True, label=say("relations", language)
        )
    view = gr.HTML(show(first, service.threshold, []), elem_classes="answer", apply_default_css=False, js_on_load=None)
    with gr.Row(equal_height=True):
        formats = [(say(name, language), name) for name in FORMATS]
        format_name = gr.Dropdown(
            formats, value="csv", label=say("format", language), container=False, filterable=False
        )
        download = gr.Button(say("download", language))
    file = gr.JSON(visible="hidden")

    quiet = {"api_visibility": "private", "show_progress": "hidden"}
    reading = {"api_visibility": "private", "show_progress": "minimal", "show_progress_on": view}
    shown = [results, relations, view]
    gr.on([run.click, text.submit], from_text, [text, threshold], shown, **reading)
    upload.upload(from_file, [upload, threshold], [*shown, text], **reading)
    examples.click(lambda row: row[0], examples, text, **quiet).then(from_text, [text, threshold], shown, **reading)
    filters = [results, threshold, relations]
    gr.on([threshold.change, relations.change], filtered, filters, view, trigger_mode="always_last", **quiet)
    download.click(to_file, [*filters, format_name], file, **quiet).success(None, file, js=_SAVE, **quiet)
