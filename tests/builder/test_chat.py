import asyncio
import subprocess
import sys
import threading
from collections import Counter

import pytest
from pydantic import ValidationError
from tests.builder.stand_in import HANG_UP, Response, completion

from rored.errors import RoredError
from rored_builder.llm import server as client
from rored_builder.llm.chat import Answer, ChatSettings, Prompt, Rejected, ask, open_chat


class Echo(Answer):
    word: str


def echo_all(settings, words):
    with open_chat(settings) as chat:
        answers = ask(
            chat, words, lambda word: Prompt("Repeat.", {"word": word}, Echo), lambda _, said: Echo.read(said).word, ""
        )
        return [f"!{answer.reason}" if isinstance(answer, Rejected) else answer for answer in answers]


def echo(question):
    return question


def in_turn(*answers):
    """Gives these, and echoes from then on."""
    queue = list(answers)
    return lambda question: queue.pop(0) if queue else question


@pytest.fixture(autouse=True)
def no_back_off(monkeypatch):
    monkeypatch.setattr(client, "_back_off", lambda _: 0)


WORDS = [f"cuvânt {number}" for number in range(60)]


def test_answers_come_in_order_though_replies_do_not(stand_in):
    last_was_asked = threading.Event()

    def answer(question):
        if question["word"] == WORDS[-1]:
            last_was_asked.set()
        assert question["word"] != WORDS[0] or last_was_asked.wait(30)
        return question

    assert echo_all(stand_in(answer, concurrency=4).settings, WORDS) == WORDS


def test_exactly_as_many_requests_are_in_flight_as_allowed(stand_in):
    together, inside, most = threading.Barrier(6, timeout=30), set(), []

    def answer(question):
        inside.add(question["word"])
        most.append(len(inside))
        together.wait()
        inside.remove(question["word"])
        return question

    assert echo_all(stand_in(answer, concurrency=6).settings, WORDS) == WORDS
    assert max(most) == 6


def test_nothing_is_asked_twice_until_the_model_or_a_setting_changes(stand_in):
    server = stand_in(echo)
    for change, asked in [({}, 2), ({}, 2), ({"concurrency": 1}, 2), ({"model": "b"}, 4), ({"max_tokens": 9}, 6)]:
        assert echo_all(server.settings.model_copy(update=change), ["a", "b", "a"]) == ["a", "b", "a"]
        assert len(server.requests) == asked


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        (completion("I would rather not."), "not_json"),
        (completion('{"other": 1}'), "wrong_fields"),
        (completion('{"word": "a"}', "length"), "cut_off"),
        (completion(None), "empty_reply"),
        (Response(body="<html>Welcome</html>"), "bad_response"),
        (Response(body='{"choices": []}'), "bad_response"),
        (Response(body="x" * 5_000_000), "bad_response"),
        (Response(400, "the prompt is too long"), "request_failed"),
        (Response(500, "oops"), "request_failed"),
    ],
)
def test_a_bad_reply_is_retried_then_rejected_and_never_cached(stand_in, bad, reason):
    server = stand_in(in_turn(bad, bad, bad, bad))
    assert echo_all(server.settings, ["a"]) == [f"!{reason}"]
    assert [(each["temperature"], each["seed"]) for each in server.requests] == [(0, 0), (0.7, 1), (0.7, 2)]
    assert echo_all(server.settings, ["a"]) == ["a"]


def test_thinking_and_fences_around_the_answer_are_ignored():
    assert Echo.read('<think>{"word": "no"}</think>Here:\n```json\n{"word": "{da}"}\n```').word == "{da}"


def test_a_busy_server_is_waited_for_as_long_as_it_asks(stand_in, monkeypatch):
    pauses, pause = [], client._pause
    monkeypatch.setattr(client, "_pause", lambda state: pauses.append(pause(state)) or 0)
    faults = [Response(503), Response(429, headers={"Retry-After": "7"}), HANG_UP]
    assert echo_all(stand_in(in_turn(*faults), attempts=1).settings, ["a"]) == ["a"]
    assert pauses == [0, 7, 0]


def test_a_stalled_request_is_sent_again(stand_in):
    server = stand_in(lambda question: server.stall() if len(server.requests) == 1 else question, timeout=1)
    assert echo_all(server.settings, ["a"]) == ["a"]


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (HANG_UP, "stayed unavailable"),
        (Response(503, "queue full"), "503 queue full"),
        (Response(500, "out of memory"), "in a row failed.*out of memory"),
        (Response(404, "no such model"), "no such model; check llm.url and llm.model"),
    ],
)
def test_a_server_that_breaks_stops_the_job_and_the_rerun_goes_on(stand_in, fault, message):
    server = stand_in(lambda question: question if len(server.requests) <= 5 else fault, concurrency=1, retries=1)
    with pytest.raises(RoredError, match=f"llm.url = {server.url}: .*{message}"):
        echo_all(server.settings, WORDS)
    server.answer = echo
    server.requests.clear()
    assert echo_all(server.settings, WORDS) == WORDS
    assert len(server.requests) == len(WORDS) - 5


def test_a_server_that_only_stalls_stops_the_job(stand_in):
    server = stand_in(lambda _: server.stall(), timeout=0.2)
    with pytest.raises(RoredError, match=r"llm\.timeout"):
        echo_all(server.settings, WORDS)


def test_a_killed_run_repeats_no_finished_request(stand_in):
    def answer(question):
        if len(server.requests) == 20:
            process.kill()
            process.wait()
        return question

    server = stand_in(answer, concurrency=1)
    script = (
        "from tests.builder.test_chat import *; "
        f"echo_all(ChatSettings.model_validate_json({server.settings.model_dump_json()!r}), WORDS)"
    )
    process = subprocess.Popen([sys.executable, "-c", script])
    assert process.wait() != 0
    assert echo_all(server.settings, WORDS) == WORDS
    asked = Counter(request["messages"][-1]["content"] for request in server.requests)
    assert Counter(asked.values()) == {1: len(WORDS) - 1, 2: 1}


def test_a_server_that_is_down_is_named_at_once(dead_url):
    with pytest.raises(RoredError, match=f"llm.url = {dead_url}: no server"), open_chat(ChatSettings(url=dead_url)):
        pass


def test_the_key_comes_from_the_environment_and_is_never_shown(stand_in, monkeypatch):
    monkeypatch.setenv("RORED_API_KEY", "made-up-key\n")
    server = stand_in(lambda _: Response(401, "wrong key: made-up-key"))
    with pytest.raises(RoredError, match=r"wrong key: \*\*\*; set RORED_API_KEY"):
        echo_all(server.settings, ["a"])
    assert server.keys == {"Bearer made-up-key"}


def test_it_works_inside_a_running_event_loop(stand_in):
    async def notebook_cell():
        return echo_all(stand_in(echo).settings, ["a"])

    assert asyncio.run(notebook_cell()) == ["a"]


def test_a_damaged_cache_is_named(stand_in, empty_cache):
    (empty_cache / "replies-v1.sqlite").write_text("not a database" * 99)
    with pytest.raises(RoredError, match=r"replies-v1\.sqlite.*RORED_CACHE"):
        echo_all(stand_in(echo).settings, ["a"])


@pytest.mark.parametrize("typed", ["", "/", "/v1/", "/v1/chat/completions"])
def test_an_address_may_be_typed_in_any_usual_way(typed):
    assert ChatSettings(url=f"http://llm.example{typed}").url == "http://llm.example/v1"


@pytest.mark.parametrize("url", ["llm.example:8000", "http://me:word@llm.example/v1", "http://llm.example/v1?key=1"])
def test_an_address_without_a_scheme_or_with_a_secret_is_refused(url):
    with pytest.raises(ValidationError):
        ChatSettings(url=url)
