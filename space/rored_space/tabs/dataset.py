"""A dataset's examples, by relation, source and split."""

import math
from collections import Counter

import gradio as gr

from rored.dataset import Dataset
from rored.formats.page import Language, relation_label
from rored_space.views import render
from rored_space.words import say

_PAGE = 20


def add_dataset_tab(dataset: Dataset, language: Language) -> None:
    rows = [(split, example) for split, examples in dataset.splits.items() for example in examples]

    def browse(relation: str, source: str, split: str, page: int | None = 1) -> tuple[str, int]:
        chosen = [
            (name, example)
            for name, example in rows
            if relation in ("", example.relation) and source in ("", example.source) and split in ("", name)
        ]
        pages = max(1, math.ceil(len(chosen) / _PAGE))
        page = min(max(page or 1, 1), pages)
        summary = say("rows", language, count=len(chosen), page=page, pages=pages)
        return render("examples.html", language, summary=summary, rows=chosen[(page - 1) * _PAGE : page * _PAGE]), page

    def choice(key: str, options: list[tuple[str, str]]) -> gr.Dropdown:
        return gr.Dropdown([(say("all", language), ""), *options], value="", label=say(key, language))

    counts = Counter(example.relation for _, example in rows)
    sources = sorted({example.source for _, example in rows} - {""})
    with gr.Row():
        filters = [
            choice("relation", sorted((f"{relation_label(id_, language)} ({n})", id_) for id_, n in counts.items())),
            choice("source", [(source, source) for source in sources]),
            choice("split", [(split, split) for split in dataset.splits]),
        ]
        page = gr.Number(1, precision=0, label=say("page", language))
    view = gr.HTML(browse("", "", "")[0], elem_classes="rows", apply_default_css=False, js_on_load=None)
    quiet = {"api_visibility": "private", "show_progress": "hidden", "trigger_mode": "always_last"}
    gr.on([each.change for each in filters], browse, filters, [view, page], **quiet)
    page.change(lambda *chosen: browse(*chosen)[0], [*filters, page], view, **quiet)
