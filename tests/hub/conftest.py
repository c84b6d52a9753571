import socket
import threading

import pytest
from huggingface_hub import constants
from tests.hub.folders import write_dataset
from tests.hub.stand_in import TOKEN, Hub
from typer.testing import CliRunner

from rored.cli import cli


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """The stand-in Hub. This process and its children are pointed at it, and this one can look up no other host."""
    server = Hub()
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    settings = {
        "HF_ENDPOINT": server.url,
        "HF_TOKEN": TOKEN,
        "HF_HOME": str(tmp_path / "hf"),
        "HF_HUB_DISABLE_XET": "1",
        "HF_UPDATE_DOWNLOAD_COUNTS": "0",
        "no_proxy": "127.0.0.1",
    }
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    for name in ("HF_HUB_OFFLINE", "HF_HUB_CACHE", "HF_OIDC_RESOURCE", "RORED_NAMESPACE", "RORED_REPOS"):
        monkeypatch.delenv(name, raising=False)
    read_at_import = {
        "ENDPOINT": server.url,
        "HUGGINGFACE_CO_URL_TEMPLATE": server.url + "/{repo_id}/resolve/{revision}/{filename}",
        "HF_HUB_CACHE": str(tmp_path / "hf" / "hub"),
        "HF_TOKEN_PATH": str(tmp_path / "hf" / "token"),
        "HF_HUB_DISABLE_XET": True,
        "HF_HUB_OFFLINE": False,
    }
    for name, value in read_at_import.items():
        monkeypatch.setattr(constants, name, value)
    look_up, strays = socket.getaddrinfo, []

    def only_the_stand_in(host, port, *others, **named):
        if (host, port) != server.server_address:
            strays.append(host)
            raise OSError(f"a test tried to reach {host}")
        return look_up(host, port, *others, **named)

    monkeypatch.setattr(socket, "getaddrinfo", only_the_stand_in)
    yield server
    server.closing.set()
    server.shutdown()
    server.server_close()
    assert not strays


@pytest.fixture
def release(hub):
    """`rored release` in this process. It returns standard output, and raises what the user would be shown."""

    def run(*arguments, namespace="ana"):
        words = ["release", *map(str, arguments), *(["--namespace", namespace] if namespace else [])]
        done = CliRunner().invoke(cli, words, catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return done.stdout

    return run


@pytest.fixture(scope="session")
def dataset(tmp_path_factory):
    """Shared: a test that changes it takes a copy."""
    return write_dataset(tmp_path_factory.mktemp("hub") / "setul meu ș")
