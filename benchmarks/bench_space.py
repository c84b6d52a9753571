"""The web page as a visitor meets it: `rored app` in a process of its own, called over HTTP."""

import re
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import httpx
import orjson
from benchmarks.measure import RORED, seconds

from rored import Extractor
from rored_space.words import EXAMPLES

PARAGRAPH = " ".join(EXAMPLES[:3])
VISITORS, TARGET_MS = 20, 300


def press_extract(http: httpx.Client, button: int, text: str) -> str:
    """The two requests that the browser makes; gives the HTML of the marked text, the table and the graph."""
    session = uuid4().hex
    http.post("gradio_api/queue/join", json={"data": [text, 0.5], "fn_index": button, "session_hash": session})
    with http.stream("GET", "gradio_api/queue/data", params={"session_hash": session}) as events:
        done = next(line for line in events.iter_lines() if '"process_completed"' in line)
    return orjson.loads(done.removeprefix("data:"))["output"]["data"][-1]


def measure(http: httpx.Client) -> None:
    events = http.get("config").json()["dependencies"]
    button = next(event["id"] for event in events if str(event["api_name"]).startswith("from_text"))

    def visit(number: int) -> tuple[float, bool]:
        start = time.perf_counter()
        page = press_extract(http, button, f"{PARAGRAPH} vizitator{number}x")
        own = set(re.findall(r"vizitator(\d+)x", page)) == {str(number)} and "Property:P19" in page
        return 1000 * (time.perf_counter() - start), own

    warm = statistics.median([visit(number)[0] for number in range(23)][3:])
    extractor = Extractor()
    alone = 1000 * seconds(lambda: extractor.extract(PARAGRAPH), repeats=5)
    verdict = "met" if warm < TARGET_MS else "MISSED"
    print(
        f"page, a paragraph of {len(PARAGRAPH)} characters, warm: median {warm:.0f} ms; "
        f"the extractor alone: {alone:.0f} ms (target {TARGET_MS} ms, {verdict})"
    )
    with ThreadPoolExecutor(VISITORS) as pool:
        times, own = zip(*pool.map(visit, range(VISITORS)), strict=True)
    verdict = "met" if all(own) else "MISSED"
    print(
        f"page, {VISITORS} visitors at once: {sum(own)} got their own result ({verdict}); slowest {max(times):.0f} ms"
    )


def main() -> None:
    with subprocess.Popen([*RORED, "app"], stdout=subprocess.PIPE, text=True) as server:
        try:
            with httpx.Client(base_url=re.search(r"http\S+", server.stdout.readline())[0], timeout=60) as http:
                measure(http)
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
