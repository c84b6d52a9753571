import json
from dataclasses import replace

import pytest
from tests.builder.stand_in import Response, completion

from rored.example import NO_RELATION, Example
from rored.text.spans import Span
from rored_builder.llm.chat import open_chat
from rored_builder.llm.judge import LlmJudge

FLOWS = Example("Oltul se varsă în Dunăre.", Span(0, 5), Span(18, 24), "P403")


def judged(settings, examples):
    with open_chat(settings) as chat:
        return LlmJudge(chat).stated(examples, {"P403": "flows into"})


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        ({"stated": "yes"}, True),
        ({"stated": "No"}, False),
        (completion("Yes."), True),
        (completion("<think>Yes? No.</think>\n**Nu**"), False),
        (completion("No idea."), None),
        (completion("No", "length"), None),
        (completion(None, "length"), None),
        (Response(500), None),
    ],
)
def test_only_a_clear_answer_is_a_verdict(stand_in, reply, verdict):
    assert judged(stand_in(lambda _: reply).settings, [FLOWS]) == [verdict]


def test_a_positive_is_asked_about_its_relation_and_a_negative_about_any(stand_in):
    server = stand_in(lambda question: {"stated": "yes" if "relation" in question else "no"}, concurrency=1)
    assert judged(server.settings, [FLOWS, replace(FLOWS, relation=NO_RELATION)]) == [True, False]
    positive, negative = (request["messages"] for request in server.requests)
    question = json.loads(positive[-1]["content"])
    assert question["sentence"] == "<head>Oltul</head> se varsă în <tail>Dunăre</tail>."
    assert question["relation"] == "flows into"
    assert "any direct relation" in negative[0]["content"]


def test_a_real_server_gives_a_verdict(real_server, empty_cache):
    assert judged(real_server, [FLOWS]) in ([True], [False])
