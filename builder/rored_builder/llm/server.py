"""The client of an OpenAI-compatible server: many requests in flight, and patience with a busy one."""

import asyncio
import os
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from itertools import islice
from queue import Empty, SimpleQueue

import aiohttp
from anyio.from_thread import start_blocking_portal
from pydantic import BaseModel, Field, ValidationError
from tenacity import (
    AsyncRetrying,
    RetryCallState,
    retry_if_exception_type,
    stop_after_attempt,
    wait_exponential,
    wait_random,
)

from rored.errors import RoredError
from rored_builder.llm.protocol import API_KEY_VARIABLE, Chat, ChatSettings, Prompt, Rejected, finished, sampling

_Pending = Future[str | Rejected]

_CONNECT_SECONDS = 10
_LONGEST_PAUSE = 60
_LONGEST_BODY = 2**22
_HOPELESS_STREAK = 50
_BUSY = (408, 429, 502, 503, 504)
_ADVICE = {401: f"set {API_KEY_VARIABLE}", 403: f"set {API_KEY_VARIABLE}", 404: "check llm.url and llm.model"}
_back_off = wait_exponential(multiplier=0.5, max=_LONGEST_PAUSE) + wait_random(0, 0.5)


class _Message(BaseModel):
    content: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)


@dataclass
class _Unavailable(Exception):
    cause: str
    retry_after: float = 0


@contextmanager
def connect(settings: ChatSettings) -> Iterator[Chat]:
    # The event loop has a thread of its own, so callers stay synchronous and work inside a notebook's loop too.
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(_session(settings)) as session:
        yield ServerChat(settings, portal.call(asyncio.get_running_loop), session)


@asynccontextmanager
async def _session(settings: ChatSettings) -> AsyncIterator[aiohttp.ClientSession]:
    key = _api_key()
    async with aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=settings.concurrency),
        timeout=aiohttp.ClientTimeout(sock_connect=_CONNECT_SECONDS),
        headers={"Authorization": f"Bearer {key}"} if key else None,
    ) as session:
        try:
            async with session.get(f"{settings.url}/models", timeout=aiohttp.ClientTimeout(_CONNECT_SECONDS)) as models:
                if models.status == 401:
                    raise _fault(settings, f"the server answered 401; {_ADVICE[401]}")
        except (aiohttp.ClientError, TimeoutError) as error:
            raise _fault(settings, f"no server answers there ({_cause(error)}); start one, or set llm.url") from None
        yield session


@dataclass
class ServerChat:
    settings: ChatSettings
    _loop: asyncio.AbstractEventLoop
    _session: aiohttp.ClientSession
    _failures_in_a_row: int = 0

    def complete(self, prompts: Sequence[Prompt], attempt: int) -> Iterator[tuple[int, str | Rejected]]:
        unsent = enumerate(prompts)
        running: dict[_Pending, int] = {}
        ended = SimpleQueue[_Pending]()
        try:
            while True:
                for position, prompt in islice(unsent, self.settings.concurrency - len(running)):
                    future = asyncio.run_coroutine_threadsafe(self._request(prompt, attempt), self._loop)
                    future.add_done_callback(ended.put)
                    running[future] = position
                if not running:
                    return
                try:
                    future = ended.get(timeout=self.settings.timeout)
                except Empty:
                    _cancel(running)  # which ends each of them
                    continue
                yield running.pop(future), self._outcome(future)
        finally:
            _cancel(running)

    def _outcome(self, future: _Pending) -> str | Rejected:
        """One failed request costs one row. A long run of them is the server's fault, and stops the job."""
        try:
            if future.cancelled():
                raise Rejected("timeout", f"no reply in {self.settings.timeout:g} s, the value of llm.timeout")
            reply = future.result()
        except Rejected as failure:
            self._failures_in_a_row += 1
            if self._failures_in_a_row >= _HOPELESS_STREAK:
                streak = f"{_HOPELESS_STREAK} requests in a row failed, the last with: {failure.reply}"
                raise _fault(self.settings, streak) from None
            return failure
        self._failures_in_a_row = 0
        return reply

    async def _request(self, prompt: Prompt, attempt: int) -> str | Rejected:
        schema = {"name": "answer", "strict": True, "schema": prompt.answer.json_schema()}
        body = {
            "model": self.settings.model,
            "messages": prompt.messages(),
            "response_format": {"type": "json_schema", "json_schema": schema},
            **sampling(self.settings, attempt),
            **self.settings.options,
        }
        retrying = AsyncRetrying(
            retry=retry_if_exception_type(_Unavailable),
            stop=stop_after_attempt(self.settings.retries + 1),
            wait=_pause,
            reraise=True,
        )
        try:
            return await retrying(self._post, body)
        except _Unavailable as error:
            advice = "run the command again to go on from here"
            raise _fault(self.settings, f"the server stayed unavailable ({error.cause}); {advice}") from None

    async def _post(self, body: dict[str, object]) -> str | Rejected:
        try:
            async with self._session.post(f"{self.settings.url}/chat/completions", json=body) as response:
                content = b""
                async for chunk in response.content.iter_any():
                    if len(content := content + chunk) > _LONGEST_BODY:
                        raise Rejected("bad_response", f"a response of over {_LONGEST_BODY:,} bytes")
        except aiohttp.ClientError as error:
            raise _Unavailable(_cause(error)) from None
        if response.status == 200:
            try:
                choice = _Completion.model_validate_json(content).choices[0]
            except ValidationError:
                raise Rejected("bad_response", f"not a chat completion: {_excerpt(content)}") from None
            return finished(choice.message.content, choice.finish_reason)
        said = f"{response.status} {_excerpt(content)}"
        if response.status in _BUSY:
            seconds = response.headers.get("Retry-After", "")
            raise _Unavailable(said, float(seconds) if seconds.isdecimal() else 0)
        if response.status in _ADVICE:
            raise _fault(self.settings, f"the server answered {said}; {_ADVICE[response.status]}")
        raise Rejected("request_failed", said)


def _cancel(futures: Iterable[_Pending]) -> None:
    for future in futures:
        future.cancel()


def _pause(state: RetryCallState) -> float:
    error = state.outcome and state.outcome.exception()
    return max(_back_off(state), min(getattr(error, "retry_after", 0), _LONGEST_PAUSE))


def _api_key() -> str:
    key = os.environ.get(API_KEY_VARIABLE, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise RoredError(f"{API_KEY_VARIABLE}: holds a line break or another character that no key has")
    return key


def _excerpt(content: bytes) -> str:
    """The start of what a server said, less the key, which some servers repeat."""
    text = content.decode(errors="replace")
    return " ".join((text.replace(key, "***") if (key := _api_key()) else text).split())[:300]


def _cause(error: Exception) -> str:
    return _excerpt(str(error).encode(errors="replace")) or type(error).__name__


def _fault(settings: ChatSettings, problem: str) -> RoredError:
    return RoredError(f"llm.url = {settings.url}: {problem}")
