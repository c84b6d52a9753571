import io

import pytest

from rored.extraction.results import Entity, Extraction, Triple
from rored.files.documents import Document
from rored.formats import FORMATS
from rored.formats.result import Result
from rored.text.spans import Span


@pytest.fixture
def stated():
    """A result from facts such as ("Ana:PER", "P19", "Sibiu:LOC"), one to a sentence."""

    def make(*facts, id_="1", **document):
        text, entities, triples = "", [], []
        for head, relation, tail in facts:
            start, pair = len(text), []
            for name, _, type_ in (head.rpartition(":"), tail.rpartition(":")):
                pair.append(Entity(name, type_, len(text), len(text) + len(name)))
                text += f"{name} ~ "
            entities += pair
            triples.append(Triple(pair[0], relation, pair[1], 0.9, Span(start, len(text) - 3)))
        return Result(Document(id_, text, **document), Extraction(text, entities, triples))

    return make


@pytest.fixture
def written():
    def write(name, *results):
        out = io.StringIO(newline="")
        FORMATS[name].write(iter(results), out)
        return out.getvalue()

    return write
