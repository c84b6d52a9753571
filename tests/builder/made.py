"""Candidates and tables made by hand."""

import re

from rored.example import TRANSLATED, Example
from rored.hashing import sentence_key
from rored.text.spans import Span
from rored_builder.assembly.splits import with_id
from rored_builder.candidates import CANDIDATES, Candidate
from rored_builder.runner import Drop, Runner


def candidate(marked, relation="P1", source=TRANSLATED, english=None, head="", tail=""):
    """`marked` has [the head] and {the tail}."""
    text, spans = re.sub(r"[\[\]{}]", "", marked), []
    for opening, closing in ("[]", "{}"):
        spans.append(Span(*(len(re.sub(r"[\[\]{}]", "", marked[: marked.index(mark)])) for mark in (opening, closing))))
    sentence = sentence_key(english or text)
    return Candidate(with_id(Example(text, *spans, relation, head, tail, source), sentence), sentence)


def many(count, relation, source):
    return [candidate(f"[Ana] și {{Dan}} {relation} {source} {n}", relation, source) for n in range(count)]


def table(folder, rows, schema=CANDIDATES):
    rows = [row.to_row() if isinstance(row, Candidate) else row for row in rows]
    return Runner(folder).run(schema.names[0], schema, lambda: rows, settings=rows, may_be_empty=True)


def parted(items):
    """What a stage kept, and its reasons for the rest."""
    items = list(items)
    return [each for each in items if not isinstance(each, Drop)], [d.reason for d in items if isinstance(d, Drop)]


class RecordingJudge:
    def __init__(self, verdict):
        self.verdict, self.asked = verdict, []

    def stated(self, examples, labels):
        self.asked += examples
        return [self.verdict(example) for example in examples]
