"""One pass over Wikidata's truthy dump: the facts between given items, and the names of properties."""

import json
import re
from collections.abc import Iterator, Set
from pathlib import Path

import pyarrow as pa

from rored_builder.runner import Row
from rored_builder.wikipedia.streams import cut_short, read_blocks

FACTS = pa.schema([(column, pa.int32()) for column in ("subject", "property", "object")])
STATEMENTS = pa.schema([*FACTS, ("label", pa.string()), ("description", pa.string())])
"""A fact, or a property with its English label or description."""

_ENTITY = rb"<http://www\.wikidata\.org/entity/"
# It ends with the line, so that no text inside a literal can match.
_FACT = re.compile(
    rb"Q(\d{1,9})> <http://www\.wikidata\.org/prop/direct/P(\d{1,9})> %bQ(\d{1,9})> \.\r?$" % _ENTITY, re.MULTILINE
)
_NAME = re.compile(
    rb'^%bP(\d{1,9})> <http://(?:www\.w3\.org/2000/01/rdf-schema#(label)|schema\.org/description)> "(.*)"@en \.\r?$'
    % _ENTITY,
    re.MULTILINE,
)
_ESCAPE = re.compile(r"""\\U(000[1-9A-Fa-f][0-9A-Fa-f]{4})|(?:\\u[0-9A-Fa-f]{4})+|\\[btnfr"\\]""")


def scan_truthy(path: Path, items: Set[int]) -> Iterator[Row]:
    wanted = {b"%d" % item for item in items}
    block = b""
    for block in read_blocks(path, b"\n", "line"):
        for subject, property_, object_ in _FACT.findall(block):
            if subject in wanted and object_ in wanted and subject != object_:
                yield {"subject": int(subject), "property": int(property_), "object": int(object_)}
        if b"<http://www.wikidata.org/entity/P" in block:
            for property_, label, text in _NAME.findall(block):
                yield {"property": int(property_), "label" if label else "description": _unescape(text)}
    if block.strip() and not block.rstrip().endswith(b" ."):
        raise cut_short(path, "inside a triple")


def _unescape(literal: bytes) -> str:
    text = _ESCAPE.sub(
        lambda escape: chr(int(escape[1], 16)) if escape[1] else json.loads(f'"{escape[0]}"'),
        literal.decode(errors="replace"),
    )
    return text.encode(errors="replace").decode()  # Parquet takes no lone surrogate
