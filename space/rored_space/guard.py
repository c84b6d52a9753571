"""Closes the parts of Gradio's server that the page does not use."""

import json
import re
from contextlib import suppress
from typing import Any

from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from rored_space.inputs import MAX_FILE_BYTES

MAX_REQUEST_BYTES = 4 * MAX_FILE_BYTES  # a little too much still reaches the page, which explains it
_CLOSED = re.compile(r"/gradio_api/(file[=/]|proxy=|process_recording)")


class Guard:
    """Gradio would hand out any uploaded file, read a request of any size, and download any address given as a file."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        body = bytearray()
        try:
            async for chunk in Request(scope, receive).stream():
                body += chunk
                if len(body) > MAX_REQUEST_BYTES:
                    break
        except ClientDisconnect:
            return
        unread: list[Message] = [{"type": "http.request", "body": bytes(body)}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        await (_refusal(scope["path"], body) or self.app)(scope, replay, send)


def _refusal(path: str, body: bytearray) -> PlainTextResponse | None:
    if _CLOSED.search(path):
        return PlainTextResponse("This server serves no files.", 403)
    if len(body) > MAX_REQUEST_BYTES:
        return PlainTextResponse(f"The request is larger than {MAX_REQUEST_BYTES // 2**20} MB.", 413)
    if any(file.startswith(("http://", "https://")) for file in _files_named(body)):
        return PlainTextResponse("This server downloads nothing; upload the file.", 403)
    return None


def _files_named(body: bytearray) -> list[str]:
    files: list[str] = []

    def note(fields: dict[str, Any]) -> None:
        files.append(str(fields.get("path")))

    with suppress(ValueError, RecursionError):  # Gradio cannot read it as JSON either
        json.loads(body, object_hook=note)
    return files
