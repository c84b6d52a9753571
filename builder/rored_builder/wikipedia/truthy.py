"""One pass over Wikidata's truthy dump: the facts between given items, and the names of properties.

Few of its 8 billion lines are wanted, so NumPy picks lines by some of their bytes, and only those are parsed.
"""

import json
import re
from collections.abc import Iterator, Set
from pathlib import Path

import numpy as np
import pyarrow as pa

from rored_builder.runner import Row
from rored_builder.wikipedia.streams import cut_short, read_blocks

FACTS = pa.schema([(column, pa.int32()) for column in ("subject", "property", "object")])
STATEMENTS = pa.schema([*FACTS, ("label", pa.string()), ("description", pa.string())])
"""A fact, or a property with its English label or description."""

_ENTITY = b"<http://www.wikidata.org/entity/"
_MAX_DIGITS = 9
_TRIPLE = re.compile(
    rb"""%(entity)bQ(?P<subject>%(id)b)>\ <http://www\.wikidata\.org/prop/direct/P(?P<property>%(id)b)>
           \ %(entity)bQ(?P<object>%(id)b)>\ \.\r?\n
       | %(entity)bP(?P<named>%(id)b)>\ <http://(?:www\.w3\.org/2000/01/rdf-schema\#(?P<label>label)|schema\.org/description)>
           \ "(?P<text>.*)"@en\ \.\r?\n"""
    % {b"entity": re.escape(_ENTITY), b"id": rb"\d{1,%d}" % _MAX_DIGITS},
    re.VERBOSE,
)
_ESCAPE = re.compile(r"""\\U(000[1-9A-Fa-f][0-9A-Fa-f]{4})|(?:\\u[0-9A-Fa-f]{4})+|\\[btnfr"\\]""")


def scan_truthy(path: Path, items: Set[int]) -> Iterator[Row]:
    ordered = np.sort(np.fromiter(items, np.int64))
    for block in read_blocks(path, b"\n", "line"):
        if not block.endswith(b"\n"):
            if block.strip() and not block.rstrip().endswith(b" ."):
                raise cut_short(path, "inside a triple")
            block += b"\n"
        for start in _likely_lines(block, ordered):
            if not (triple := _TRIPLE.match(block, start)):
                continue
            if triple["named"]:
                column = "label" if triple["label"] else "description"
                yield {"property": int(triple["named"]), column: _unescape(triple["text"])}
            elif (object_ := int(triple["object"])) in items and triple["object"] != triple["subject"]:
                yield {"subject": int(triple["subject"]), "property": int(triple["property"]), "object": object_}


def _likely_lines(block: bytes, items: np.ndarray) -> list[int]:
    """Where those lines start that are about a property, or that link one of the sorted `items` to something."""
    data = np.frombuffer(block, np.uint8)
    ends = np.flatnonzero(data == ord("\n"))
    starts = np.concatenate(([0], ends[:-1] + 1))
    kinds = data.take(starts + len(_ENTITY), mode="clip")
    ends -= data[ends - 1] == ord("\r")
    linking = starts[(kinds == ord("Q")) & (data.take(ends - len("> ."), mode="clip") == ord(">"))]
    subjects = _numbers_at(data, linking + len(_ENTITY) + 1)
    wanted = items.take(items.searchsorted(subjects), mode="clip") == subjects
    return sorted(linking[wanted].tolist() + starts[kinds == ord("P")].tolist())


def _numbers_at(data: np.ndarray, places: np.ndarray) -> np.ndarray:
    digits = data.take(places + np.arange(_MAX_DIGITS)[:, None], mode="clip") - np.uint8(ord("0"))
    numbers = np.zeros(len(places), np.int64)
    for digit, in_number in zip(digits, np.logical_and.accumulate(digits < 10), strict=True):
        numbers = np.where(in_number, numbers * 10 + digit, numbers)
    return numbers


def _unescape(literal: bytes) -> str:
    text = _ESCAPE.sub(
        lambda escape: chr(int(escape[1], 16)) if escape[1] else json.loads(f'"{escape[0]}"'),
        literal.decode(errors="replace"),
    )
    return text.encode(errors="replace").decode()  # Parquet takes no lone surrogate
