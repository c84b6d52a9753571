"""Closes the parts of Gradio's server that the page does not use."""

import re

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from rored_space.inputs import MAX_FILE_BYTES

MAX_REQUEST_BYTES = 4 * MAX_FILE_BYTES  # a little too much still reaches the page, which explains it
_CLOSED = re.compile(r"/gradio_api/(file[=/]|proxy=|process_recording)")


class Guard:
    """Gradio would hand any uploaded file to whoever asks for it, and read a request of any size."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = _refusal(scope) if scope["type"] == "http" else None
        await (refusal or self.app)(scope, _capped(receive), send)


def _refusal(scope: Scope) -> PlainTextResponse | None:
    if _CLOSED.search(scope["path"]):
        return PlainTextResponse("This server serves no files.", 403)
    if int(Headers(scope=scope).get("content-length", 0)) > MAX_REQUEST_BYTES:
        return PlainTextResponse(f"The request is larger than {MAX_REQUEST_BYTES // 2**20} MB.", 413)
    return None


def _capped(receive: Receive) -> Receive:
    """For a request that does not state its length."""
    size = 0

    async def capped() -> Message:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        return message if size <= MAX_REQUEST_BYTES else {"type": "http.disconnect"}

    return capped
