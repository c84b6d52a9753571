"""Work spread over threads, lazily and in order. onnxruntime releases the GIL, so threads use every core."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

_AHEAD = 8


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_in_threads(work: Callable[[T], R], items: Iterable[T], threads: int) -> Iterator[R]:
    """Unlike `Executor.map`, this reads only a little ahead. If `items` fails, what came before is still yielded."""
    pending: deque[Future[R]] = deque()
    pool, stream = ThreadPoolExecutor(threads), iter(items)
    try:
        while True:
            try:
                pending.append(pool.submit(work, next(stream)))
            except StopIteration:
                break
            except Exception:
                yield from (future.result() for future in pending)
                raise
            while pending and (len(pending) > _AHEAD * threads or pending[0].done()):
                yield pending.popleft().result()
        yield from (future.result() for future in pending)
    finally:
        pool.shutdown(cancel_futures=True)
