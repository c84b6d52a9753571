"""Text files in the encodings that Romanian is saved in."""

from pathlib import Path

from charset_normalizer import from_bytes

from rored.errors import RoredError

ENCODINGS = ["utf_8", "utf_16", "cp1250", "iso8859_2"]


def read_text(path: Path) -> str:
    match = from_bytes(path.read_bytes(), cp_isolation=ENCODINGS).best()
    if match is None:
        raise RoredError(f"{path}: not text in UTF-8, UTF-16, Windows-1250 or ISO-8859-2")
    return str(match)
