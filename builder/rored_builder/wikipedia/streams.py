"""A dump as a stream of blocks of whole records, whatever its size and compression."""

import bz2
import lzma
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from isal import igzip, isal_zlib

from rored.errors import RoredError
from rored.progress import task

MAX_RECORD = 32 * 2**20
MAX_RATIO = 500
"""Real dumps unpack 5 to 25 times."""
_RATIO_COUNTS_FROM = 256 * 2**20
_BLOCK = 2**20
_UNPACKERS: dict[bytes, Callable[[IO[bytes]], Any]] = {b"\x1f\x8b": igzip.open, b"BZh": bz2.open, b"\xfd7zX": lzma.open}


def read_start(path: Path) -> bytes:
    """Enough of a dump to hold its header."""
    with _open(path) as (_, unpacked):
        return unpacked.read(2**16)


def read_blocks(path: Path, ending: bytes, record: str) -> Iterator[bytes]:
    """Blocks that end in `ending`, and then, always, what follows the last one. `record` names what it ends."""
    with _open(path) as (file, unpacked), task(f"Reading {path.name} (MB)", path.stat().st_size / 1e6) as advance:
        rest, packed, total = b"", 0, 0
        while data := unpacked.read(_BLOCK):
            advance((file.tell() - packed) / 1e6)
            packed, total = file.tell(), total + len(data)
            if total > max(_RATIO_COUNTS_FROM, MAX_RATIO * packed):
                raise RoredError(f"{path}: unpacks to over {MAX_RATIO} times its size, which no real dump does")
            rest += data
            if (cut := rest.rfind(ending)) >= 0:
                yield rest[: cut + len(ending)]
                rest = rest[cut + len(ending) :]
            elif len(rest) > MAX_RECORD:
                raise RoredError(f"{path}: the {record} at byte {total - len(rest):,} is over {MAX_RECORD >> 20} MiB")
        yield rest


def cut_short(path: Path, where: str) -> RoredError:
    return RoredError(f"{path}: the file is cut short: it ends {where}. Download it again")


@contextmanager
def _open(path: Path) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
    """The file, and its content."""
    try:
        with path.open("rb") as file:
            magic = file.peek(4)
            unpack = next((unpack for start, unpack in _UNPACKERS.items() if magic.startswith(start)), None)
            with unpack(file) if unpack else file as unpacked:
                yield file, unpacked
    except EOFError:
        raise cut_short(path, "inside its compressed data") from None
    except (OSError, lzma.LZMAError, isal_zlib.error) as error:
        cause = getattr(error, "strerror", None) or f"the compressed data is corrupt ({error}). Download it again"
        raise RoredError(f"{path}: {cause}") from None
