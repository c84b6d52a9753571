"""The LLM client, with its default settings and an empty cache, against one request at a time."""

import json
import os
import tempfile
import time
from urllib.request import Request, urlopen

from benchmarks.measure import report_speed, seconds
from tests.builder.stand_in import serving

from rored_builder.llm.chat import Answer, ChatSettings, Prompt, ask, open_chat

LATENCY = 1.0
REQUESTS, SEQUENTIAL_REQUESTS = 2000, 4


class Echo(Answer):
    text: str


def prompt(text: str) -> Prompt:
    return Prompt("Repeat the text.", {"text": text}, Echo)


def slow_echo(question: dict[str, str]) -> dict[str, str]:
    time.sleep(LATENCY)
    return question


def concurrent(url: str, texts: list[str]) -> None:
    with open_chat(ChatSettings(url=url)) as chat:
        assert list(ask(chat, texts, prompt, lambda _, reply: Echo.read(reply).text, "")) == texts


def sequential(url: str, texts: list[str]) -> None:
    for text in texts:
        body = json.dumps({"messages": prompt(text).messages()}).encode()
        with urlopen(Request(f"{url}/chat/completions", body)) as response:
            json.load(response)


def main() -> None:
    texts = [f"Sentence {number}. " * 10 for number in range(REQUESTS)]
    with tempfile.TemporaryDirectory() as cache, serving(slow_echo) as server:
        os.environ["RORED_CACHE"] = cache
        ours = REQUESTS / seconds(lambda: concurrent(server.url, texts))
        theirs = SEQUENTIAL_REQUESTS / seconds(lambda: sequential(server.url, texts[:SEQUENTIAL_REQUESTS]))
    report_speed(f"LLM client at {LATENCY:g} s a reply", "requests/s", ours, "sequential", theirs, target=100)


if __name__ == "__main__":
    main()
