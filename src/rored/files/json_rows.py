"""JSON objects with their line numbers: one a line, or laid out freely as in an array."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import orjson

from rored.errors import RoredError
from rored.files.text import MAX_RECORD, is_damaged, split_lines

Row = tuple[int, dict[str, Any] | str]
"""A line number, and the fields or else what is wrong with them."""

DAMAGED = "holds bytes that do not fit the encoding of the rest"
_FREE_LAYOUT = re.compile(r"\s*(\[\s*(\{|\]|\Z)|\{[ \t]*[\r\n]+[ \t]+\")")
_BETWEEN_VALUES = re.compile(r"[\s,]*")
_DECODER = json.JSONDecoder()


def json_rows(blocks: Iterator[str], name: str) -> Iterator[Row]:
    first = next(blocks)
    rows = _free_rows if _FREE_LAYOUT.match(first) else _line_rows
    return rows(chain([first], blocks), name)


def _line_rows(blocks: Iterable[str], name: str) -> Iterator[Row]:
    for number, line in enumerate(split_lines(blocks, name), 1):
        if line := line.strip().removeprefix("\ufeff"):
            yield number, _parse_line(line)


def _parse_line(line: str) -> dict[str, Any] | str:
    try:
        return _as_fields(orjson.loads(line))
    except orjson.JSONDecodeError:
        if is_damaged(line):
            return DAMAGED
    try:
        return _as_fields(json.loads(line))  # Python writes NaN and half emoji, which orjson refuses
    except (ValueError, RecursionError) as error:
        return _explain(error)


def _free_rows(blocks: Iterator[str], name: str) -> Iterator[Row]:
    """There is no telling where the next value starts after a broken one, so a fault ends the file."""
    buffer, position, line, in_array = "", 0, 1, False
    while True:
        start = _BETWEEN_VALUES.match(buffer, position).end()  # type: ignore[union-attr]
        line, position = line + buffer.count("\n", position, start), start
        if buffer.startswith("]" if in_array else "[", position):
            position, in_array = position + 1, not in_array
            continue
        try:
            value, end = _DECODER.raw_decode(buffer, position)
        except (ValueError, RecursionError) as error:
            rest = buffer[position:]
            if len(rest) <= MAX_RECORD and (more := _take(blocks, len(rest) + 1)):
                buffer, position = rest + more, 0
                continue
            if not rest and not in_array:
                return
            fault = getattr(error, "pos", position)
            line += buffer.count("\n", position, fault)
            cut_short = str(error).startswith("Unterminated") or fault > len(buffer) - 10
            too_long = len(rest) > MAX_RECORD and cut_short
            cause = f"a value is longer than {MAX_RECORD:,} characters" if too_long else _explain(error)
            raise RoredError(f"{name}:{line}: {cause}") from None
        yield line, DAMAGED if is_damaged(buffer[position:end]) else _as_fields(value)
        line, position = line + buffer.count("\n", position, end), end


def _take(blocks: Iterator[str], length: int) -> str:
    """At least `length` characters, if there are so many: the buffer doubles, so a long value is parsed few times."""
    taken = []
    while length > 0 and (block := next(blocks, None)) is not None:
        taken.append(block)
        length -= len(block)
    return "".join(taken)


def _as_fields(value: object) -> dict[str, Any] | str:
    return value if isinstance(value, dict) else 'not a JSON object, such as {"text": "..."}'


def _explain(error: Exception) -> str:
    return "nested too deeply" if isinstance(error, RecursionError) else f"not JSON: {getattr(error, 'msg', error)}"
