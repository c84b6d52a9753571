import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest
from tests.builder.stand_in import serving

from rored_builder.llm.chat import ChatSettings

SMALL_LLM = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(scope="session", autouse=True)
def session_cache(tmp_path_factory):
    """No test touches the user's cache. The translation model is converted once for all of them."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RORED_CACHE", str(folder := tmp_path_factory.mktemp("cache")))
        patch.delenv("RORED_API_KEY", raising=False)
        yield folder


@pytest.fixture
def empty_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("RORED_CACHE", str(folder := tmp_path_factory.mktemp("empty-cache")))
    return folder


@pytest.fixture
def stand_in(empty_cache):
    """`stand_in(answer, **settings)` starts a `StandIn`, whose `settings` point at it. The cache starts empty."""
    with ExitStack() as servers:

        def start(answer, **settings):
            server = servers.enter_context(serving(answer))
            server.settings = ChatSettings(url=server.url, **{"model": "stand-in"} | settings)
            return server

        yield start


@pytest.fixture
def dead_url():
    """A port that we hold and nothing listens on."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}/v1"


@pytest.fixture(scope="session")
def real_server(tmp_path_factory):
    """Settings for `transformers serve` with a very small model, whose answers are poor."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    log = tmp_path_factory.mktemp("server") / "log"
    command = [Path(sys.executable).with_name("transformers"), "serve", SMALL_LLM, "--device", "cpu"]
    command += ["--dtype", "float32", "--host", "127.0.0.1", "--port", str(port)]
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as server:
        try:
            deadline = time.monotonic() + 400
            while not _listens(port):
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.2)
            yield ChatSettings(model=SMALL_LLM, url=f"http://127.0.0.1:{port}/v1", max_tokens=48, attempts=1)
        finally:
            server.terminate()


def _listens(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0
