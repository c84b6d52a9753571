import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from tenacity import wait_none

from rored import downloads
from rored.downloads import fetch
from rored.errors import RoredError
from rored_builder.wikipedia.settings import WikipediaSettings

CONTENT = bytes(range(256)) * 400
SHA1 = hashlib.sha1(CONTENT).hexdigest()


class Handler(BaseHTTPRequestHandler):
    """Serves `server.files` with ranges. Each of `server.faults` spoils one answer: a status, or ("cut", bytes)."""

    def do_GET(self):
        server = self.server
        server.seen.append(self.headers)
        fault = server.faults.pop(0) if server.faults else None
        if isinstance(fault, int) or self.path not in server.files:
            return self.send_error(fault or 404)
        content = server.files[self.path]
        tag = f'"{hashlib.md5(content).hexdigest()}"'
        ranged = server.ranges and "Range" in self.headers and self.headers.get("If-Range", tag) == tag
        start = int(self.headers["Range"][6:-1]) if ranged else 0
        self.send_response(416 if start >= len(content) else 206 if ranged else 200)
        if start >= len(content):
            self.send_header("Content-Range", f"bytes */{len(content)}")
        self.send_header("ETag", tag)
        self.send_header("Content-Length", len(content[start:]))
        self.end_headers()
        return self.wfile.write(content[start:][: fault[1] if fault else None])

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("RORED_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(downloads._RETRY, "wait", wait_none())
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.faults, server.seen, server.ranges = {"/dump.gz": CONTENT}, [], [], True
        server.root = f"http://127.0.0.1:{server.server_port}"
        server.url = f"{server.root}/dump.gz"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_local_file_is_used_as_it_is(tmp_path):
    (path := tmp_path / "fișier cu spații.xml").touch()
    assert fetch(str(path)) == path
    with pytest.raises(RoredError, match="absent: no such file"):
        fetch(str(tmp_path / "absent"))
    with pytest.raises(RoredError, match="not a regular file"):
        fetch(str(tmp_path))


def test_a_url_is_downloaded_once(server, tmp_path):
    path = fetch(server.url, f"sha1:{SHA1}")
    assert (path.name, path.read_bytes()) == ("dump.gz", CONTENT)
    assert path.is_relative_to(tmp_path / "cache")
    assert fetch(server.url, f"sha1:{SHA1}") == path
    assert [headers["User-Agent"].split("/")[0] for headers in server.seen] == ["rored"]


def test_many_dropped_connections_are_resumed(server):
    server.faults = [("cut", 10_000)] * 8 + [503, 429]
    assert fetch(server.url).read_bytes() == CONTENT
    assert server.seen[-1]["Range"] == "bytes=80000-"


def interrupt(server):
    server.faults = [("cut", 30_000)] + [503] * 5
    with pytest.raises(RoredError, match=r"dump\.gz: the server answered 503"):
        fetch(server.url)


def test_a_later_run_resumes(server):
    interrupt(server)
    assert fetch(server.url).read_bytes() == CONTENT
    assert server.seen[-1]["Range"] == "bytes=30000-"


def test_a_file_that_changed_meanwhile_is_not_spliced(server):
    interrupt(server)
    server.files["/dump.gz"] = CONTENT[::-1]
    assert fetch(server.url).read_bytes() == CONTENT[::-1]


def test_a_server_without_ranges_starts_over(server):
    interrupt(server)
    server.ranges = False
    assert fetch(server.url).read_bytes() == CONTENT


def test_a_run_killed_after_the_last_byte_is_finished(server):
    path = fetch(server.url)
    path.rename(path.with_name(".partial"))
    assert fetch(server.url).read_bytes() == CONTENT
    assert len(server.seen) == 2


def test_a_server_that_never_sends_is_given_up(server):
    server.faults = [("cut", 0)] * 9
    with pytest.raises(RoredError, match="Run again to resume"):
        fetch(server.url)
    assert len(server.seen) == 5


def test_a_wrong_checksum_leaves_nothing_to_reuse(server):
    server.files["/dump.gz"] = CONTENT[:-1] + b"?"
    with pytest.raises(RoredError, match=f"sha1 checksum is .* not {SHA1}"):
        fetch(server.url, f"sha1:{SHA1}")
    server.files["/dump.gz"] = CONTENT
    assert fetch(server.url, f"sha1:{SHA1}").read_bytes() == CONTENT


@pytest.mark.parametrize("date", ["latest", "20260101"])
def test_dumps_are_checked_against_published_sums(server, tmp_path, date):
    server.files = {
        f"/rowiki-{date}-page_props.sql.gz": CONTENT,
        f"/{date}-sums": f"{'0' * 40}  page.sql.gz\n{SHA1}  rowiki-20260101-page_props.sql.gz\n".encode(),
    }
    (local := tmp_path / "local").touch()
    settings = WikipediaSettings(
        date=date,
        articles=str(local),
        truthy=str(local),
        page_props=server.root + "/rowiki-{date}-page_props.sql.gz",
        page_props_checksum=server.root + "/{date}-sums",
    )
    assert [path.read_bytes() for path in settings.fetch_dumps()] == [b"", CONTENT, b""]


@pytest.mark.parametrize(
    ("name", "checksum", "message"),
    [
        ("gone.gz", None, "gone.gz: the server answered 404"),
        ("dump.gz", "crc:12", "expected a URL, or ALGORITHM:HEX"),
        ("dump.gz", "{root}/sums", "sums: lists no checksum for dump.gz"),
    ],
)
def test_mistakes_are_named_at_once(server, name, checksum, message):
    server.files["/sums"] = f"{SHA1}  other-dump.gz\n".encode()
    with pytest.raises(RoredError, match=message):
        fetch(f"{server.root}/{name}", checksum and checksum.format(root=server.root))
    assert len(server.seen) <= 1
