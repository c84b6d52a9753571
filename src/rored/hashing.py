"""Seeded choices that depend on an item alone, so that a rebuild with more or fewer items repeats them."""

from collections.abc import Mapping
from hashlib import blake2b, file_digest
from pathlib import Path

from rored.text.normalize import fold


def digest(*parts: object, length: int = 16) -> str:
    joined = "\x1f".join(map(str, parts))
    return blake2b(joined.encode(errors="surrogatepass"), digest_size=length // 2).hexdigest()


def file_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()


def fraction(*parts: object) -> float:
    """A uniform number in [0, 1)."""
    return int(digest(*parts, length=12), 16) / 16**12


def sentence_key(text: str) -> str:
    """The same for two sentences that differ only in case, diacritics, spacing or punctuation."""
    return digest("".join(filter(str.isalnum, fold(text))))


def assign_split(group: str, shares: Mapping[str, float], seed: int) -> str:
    """The split of every row of a group. Shares sum to one."""
    point = fraction("split", seed, *shares, group)
    for name, share in shares.items():
        point -= share
        if point < 0:
            return name
    return name
