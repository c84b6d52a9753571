"""Asking a language model many questions: cached, validated, retried, and answered in order."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import TypeVar

from rored.batching import batched
from rored.progress import task
from rored_builder.llm.cache import open_cache, reply_key
from rored_builder.llm.in_process import VllmChat
from rored_builder.llm.protocol import Answer, Chat, ChatSettings, Prompt, Rejected
from rored_builder.llm.server import connect

__all__ = ["Answer", "Chat", "ChatSettings", "Prompt", "Rejected", "ask", "open_chat"]

Item = TypeVar("Item")
Value = TypeVar("Value")

_ROUND = 8192  # the back end runs dry at the end of each round, so a round is many times its concurrency


def open_chat(settings: ChatSettings) -> AbstractContextManager[Chat]:
    """Fails on entry if the server is down or vLLM is missing."""
    return connect(settings) if settings.backend == "server" else nullcontext(VllmChat(settings))


def ask(
    chat: Chat,
    items: Sequence[Item],
    prompt: Callable[[Item], Prompt],
    parse: Callable[[Item, str], Value],
    description: str,
) -> Iterator[Value | Rejected]:
    """For each item, what `parse` makes of the reply, or why the last attempt failed. `parse` raises `Rejected`.

    A reply is cached as soon as it is accepted, and only then. Equal prompts are sent once.
    """
    with open_cache() as cache, task(description, len(items)) as advance:
        for batch in batched(items, _ROUND):
            prompts: dict[str, Prompt] = {}
            waiting: dict[str, list[int]] = defaultdict(list)
            results: dict[int, Value | Rejected] = {}
            for index, item in enumerate(batch):
                asked = prompt(item)
                key = _key(chat.settings, asked)
                results[index] = _parsed(parse, item, cache.get(key) or Rejected("not_asked"))
                if isinstance(results[index], Rejected):
                    prompts[key] = asked
                    waiting[key].append(index)
                else:
                    advance(1)
            for attempt in range(chat.settings.attempts):
                keys = list(waiting)
                for position, reply in chat.complete([prompts[key] for key in keys], attempt):
                    key = keys[position]
                    results |= {index: _parsed(parse, batch[index], reply) for index in waiting[key]}
                    if isinstance(reply, str) and not any(isinstance(results[each], Rejected) for each in waiting[key]):
                        cache.put({key: reply})
                        advance(len(waiting.pop(key)))
            advance(sum(map(len, waiting.values())))
            yield from results.values()


def _key(settings: ChatSettings, prompt: Prompt) -> str:
    return reply_key(json.dumps([settings.deciding(), prompt.messages(), prompt.answer.json_schema()], sort_keys=True))


def _parsed(parse: Callable[[Item, str], Value], item: Item, reply: str | Rejected) -> Value | Rejected:
    if isinstance(reply, Rejected):
        return reply
    try:
        return parse(item, reply)
    except Rejected as rejected:
        return Rejected(rejected.reason, reply)
