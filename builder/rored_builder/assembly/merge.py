"""Both sources as one table in which every row has an id, none repeats, and no wording is on both sides."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from rored.hashing import digest, sentence_key
from rored.text.normalize import fold
from rored_builder.assembly.splits import Splitter, with_id
from rored_builder.candidates import Candidate
from rored_builder.runner import Drop, Row


def merge(candidates: Iterable[Candidate], splitter: Splitter, keep_repeats: bool) -> Iterator[Row | Drop]:
    seen = Counter[str]()
    sides: dict[str, str] = {}
    for candidate in candidates:
        example, text = candidate.example, candidate.example.text
        wording = sentence_key(text)
        content = digest(wording, fold(example.head.of(text)), example.relation, fold(example.tail.of(text)))
        example = with_id(example, candidate.sentence, seen[content])
        side = splitter.side(example)
        if seen[content] and not keep_repeats:
            yield Drop("repeated_row", example.origin, text)
        elif splitter.settings.by == "sentence" and sides.setdefault(wording, side) != side:
            # Two English sentences can have one translation.
            yield Drop("wording_on_other_side", example.origin, text)
        else:
            seen[content] += 1
            yield replace(candidate, example=example).to_row()
