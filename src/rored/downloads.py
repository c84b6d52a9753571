"""Inputs named by a path or a URL. A URL is downloaded once, with resume and a checksum, into the user's cache."""

import hashlib
import logging
import os
import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

import httpx2
from filelock import FileLock
from platformdirs import user_cache_path
from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_exponential

from rored import __version__
from rored.errors import RoredError
from rored.hashing import digest
from rored.progress import task

log = logging.getLogger(__name__)

_HEADERS = {
    "User-Agent": f"rored/{__version__} (builds a Romanian relation extraction dataset) httpx2/{httpx2.__version__}",
    "Accept-Encoding": "identity",  # ranges and checksums count the file's own bytes
}
_ALGORITHMS = {32: "md5", 40: "sha1", 64: "sha256", 128: "sha512"}  # by the number of hex digits
_RETRY = Retrying(stop=stop_after_attempt(5), wait=wait_exponential(max=30), reraise=True)


def cache_folder() -> Path:
    return Path(os.environ.get("RORED_CACHE") or user_cache_path("rored")).expanduser()


def fetch(source: str, checksum: str | None = None) -> Path:
    """The file that `source` names. `checksum`, "algorithm:hex" or the URL of a sums file, applies to a download."""
    if not is_url(source):
        path = Path(source).expanduser()
        if not path.is_file():
            raise RoredError(f"{source}: {'is not a regular file' if path.exists() else 'no such file'}")
        return path
    try:
        return _download(source, checksum)
    except httpx2.HTTPStatusError as error:
        answer = f"{error.response.status_code} {error.response.reason_phrase}"
        raise RoredError(f"{error.request.url}: the server answered {answer}") from None
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError) as error:
        raise RoredError(f"{source}: the download failed ({error}). Run again to resume, or give a file") from None


def is_url(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def _download(url: str, checksum: str | None) -> Path:
    name = re.sub(r"[^\w.-]", "_", unquote(urlsplit(url).path).rpartition("/")[2]).lstrip(".") or "file"
    folder = cache_folder() / "downloads" / digest(url, checksum)
    path, partial, version = folder / name, folder / ".partial", folder / ".version"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):
        if path.exists():
            return path
        log.info("Downloading %s to %s", url, folder)
        with httpx2.Client(headers=_HEADERS, follow_redirects=True, timeout=60) as client:
            expected = _expected(client, checksum, name) if checksum else None
            # Attempts count only while nothing arrives, so a long download outlives many dropped connections.
            while not _RETRY.copy(retry=retry_if_exception(_is_passing))(_extend, client, url, partial, version):
                log.info("%s: the connection dropped; resuming", name)
        if expected:
            _verify(url, partial, expected)
        return partial.replace(path)


def _is_passing(error: BaseException) -> bool:
    if isinstance(error, httpx2.HTTPStatusError):
        return error.response.status_code == httpx2.codes.TOO_MANY_REQUESTS or error.response.is_server_error
    return isinstance(error, httpx2.TransportError)


def _expected(client: httpx2.Client, checksum: str, name: str) -> str:
    """The hex digest; its length tells the algorithm."""
    if not is_url(checksum):
        algorithm, _, value = checksum.lower().partition(":")
        if _ALGORITHMS.get(len(value)) != algorithm:
            known = ", ".join(_ALGORITHMS.values())
            raise RoredError(f"checksum {checksum!r}: expected a URL, or ALGORITHM:HEX with one of {known}")
        return value
    sums = _RETRY.copy(retry=retry_if_exception(_is_passing))(lambda: client.get(checksum).raise_for_status().text)
    listed_as = re.escape(name).replace("latest", r"(?:latest|\d{8})")  # Wikimedia lists files by their dates
    line = re.search(rf"^([0-9a-f]+) [ *]?{listed_as}\s*$", sums, re.MULTILINE)
    if not line or len(line[1]) not in _ALGORITHMS:
        raise RoredError(f"{checksum}: lists no checksum for {name}")
    return line[1]


def _extend(client: httpx2.Client, url: str, partial: Path, version: Path) -> bool:
    """Add what the server sends to `partial`. True when the file is whole, False when it has only grown."""
    had = partial.stat().st_size if partial.exists() else 0
    # With If-Range, a server whose file has changed sends all of the new one.
    seen = version.read_text(encoding="utf-8") if had and version.exists() else ""
    resume = {"Range": f"bytes={had}-", "If-Range": seen} if seen else {"Range": f"bytes={had}-"} if had else {}
    with client.stream("GET", url, headers=resume) as response:
        if had and response.status_code == httpx2.codes.RANGE_NOT_SATISFIABLE:
            whole = response.headers.get("Content-Range") == f"bytes */{had}"
            if not whole:
                partial.unlink()
            return whole
        response.raise_for_status()
        start = had if response.status_code == httpx2.codes.PARTIAL_CONTENT else 0
        size = int(response.headers.get("Content-Length", 0))
        with (
            partial.open("ab" if start else "wb") as file,
            task(f"Downloading {url.rpartition('/')[2]} (MB)", (start + size) / 1e6 if size else None) as advance,
        ):
            version.write_text(_version_of(response), encoding="utf-8")
            advance(start / 1e6)
            try:
                for chunk in response.iter_raw():
                    advance(file.write(chunk) / 1e6)
            except httpx2.TransportError:
                if file.tell() <= had:
                    raise
                return False
    return True


def _version_of(response: httpx2.Response) -> str:
    tag = response.headers.get("ETag", "")
    return tag if tag.startswith('"') else response.headers.get("Last-Modified", "")  # If-Range takes no weak tag


def _verify(url: str, partial: Path, expected: str) -> None:
    algorithm = _ALGORITHMS[len(expected)]
    with partial.open("rb") as file, task(f"Checking the {algorithm} checksum"):
        found = hashlib.file_digest(file, algorithm).hexdigest()
    if found != expected:
        partial.unlink()
        raise RoredError(f"{url}: its {algorithm} checksum is {found}, not {expected}; the download was discarded")
