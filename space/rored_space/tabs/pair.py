"""The paper's task: the likeliest relations of one given pair."""

import gradio as gr

from rored.example import Example
from rored.formats.page import Language
from rored_space.inputs import Refusal, find_pair
from rored_space.service import TOP_RELATIONS, Service
from rored_space.views import notice, render
from rored_space.words import PAIR_EXAMPLE, say


def add_pair_tab(service: Service, language: Language) -> None:
    def rank(text: str, head: str, tail: str) -> str:
        try:
            example = Example(text, *find_pair(text, head, tail))
        except Refusal as refusal:
            return notice(refusal.in_language(language))
        ranked = service.extractor.classify(text, example.head, example.tail)[:TOP_RELATIONS]
        return render("pair.html", language, example=example, ranked=ranked)

    text = gr.Textbox(PAIR_EXAMPLE[0], label=say("sentence", language), info=say("pair_lead", language), max_lines=6)
    with gr.Row():
        head = gr.Textbox(PAIR_EXAMPLE[1], label=say("head", language))
        tail = gr.Textbox(PAIR_EXAMPLE[2], label=say("tail", language))
    run = gr.Button(say("classify", language), variant="primary")
    view = gr.HTML(rank(*PAIR_EXAMPLE), elem_classes="pair", apply_default_css=False, js_on_load=None)
    gr.on([run.click, text.submit, head.submit, tail.submit], rank, [text, head, tail], view, api_visibility="private")
