"""The entities that negatives are drawn from: by the bundled model, by a spaCy pipeline, or by capital letters."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import pyarrow as pa

from rored.errors import RoredError
from rored.hashing import digest
from rored.progress import track
from rored.text.dates import is_date_or_number
from rored.text.spans import Span
from rored_builder.assembly.judges import bundled_model
from rored_builder.assembly.names import capitalised_names
from rored_builder.assembly.settings import EntitySettings
from rored_builder.candidates import read_candidates
from rored_builder.runner import Row, Table

ENTITIES = pa.schema([("text", pa.string()), ("spans", pa.list_(pa.list_(pa.int32())))])

# Positives join named things. Were dates and numbers in negatives only, a model would learn just that.
_UNNAMED = re.compile("DATE|DATETIME|TIME|PERIOD|NUMERIC_VALUE|CARDINAL|ORDINAL|QUANTITY|MONEY|PERCENT|CONCEPT")


@dataclass(frozen=True)
class EntityFinder:
    find: Callable[[Sequence[str]], Iterable[list[Span]]]
    name: str
    """Changes whenever what it finds may."""


def open_finder(settings: EntitySettings, every_type: bool) -> EntityFinder:
    def wanted(kind: str) -> bool:
        return every_type or not _UNNAMED.fullmatch(kind)

    if settings.backend == "names":
        return EntityFinder(lambda texts: map(capitalised_names, texts), "names")
    if settings.backend == "spacy":
        return _spacy_finder(settings.model, wanted)
    model = bundled_model()
    return EntityFinder(
        lambda texts: (
            [each.span for each in found.entities if wanted(each.type)] for found in model.extract_many(texts)
        ),
        model.fingerprint,
    )


def _spacy_finder(name: str, wanted: Callable[[str], bool]) -> EntityFinder:
    import spacy

    try:
        nlp = spacy.load(name, exclude=["morphologizer", "tagger", "parser", "lemmatizer", "attribute_ruler"])
    except (OSError, ValueError):
        advice = f"give a pipeline's folder, or run: python -m spacy download {name}"
        raise RoredError(f"entities.model = {name}: spaCy cannot load it; {advice}") from None
    if not any("doc.ents" in nlp.get_pipe_meta(component).assigns for component in nlp.pipe_names):
        raise RoredError(f"entities.model = {name}: this spaCy pipeline finds no entities")

    def find(texts: Sequence[str]) -> Iterator[list[Span]]:
        for doc in nlp.pipe(texts):
            yield [Span(each.start_char, each.end_char) for each in doc.ents if wanted(each.label_)]

    return EntityFinder(find, digest(nlp.to_bytes(exclude=["vocab"])))


def find_entities(positives: Table, finder: EntityFinder, with_known: bool) -> Iterator[Row]:
    """A row for each text. `with_known` puts links and FewRel's spans first, so negatives have the positives' edges."""
    known: dict[str, list[Span]] = defaultdict(list)
    for candidate in read_candidates(positives):
        example = candidate.example
        linked = (span for span, _ in candidate.mentions if not is_date_or_number(span.of(example.text)))
        known[example.text] += [example.head, example.tail, *linked]
    texts = list(known)
    for text, found in zip(texts, track(finder.find(texts), "Finding entities", len(texts)), strict=True):
        spans: list[Span] = []
        named = (span for span in found if not is_date_or_number(span.of(text)))
        for span in [*known[text], *named] if with_known else found:
            if span.of(text).strip() and not any(map(span.overlaps, spans)):
                spans.append(span)
        yield {"text": text, "spans": sorted(spans)}
