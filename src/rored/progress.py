"""Progress of long jobs. Libraries report it here; it is shown only where a display is set, as by the command line."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from rich.progress import Progress

T = TypeVar("T")

display: ContextVar["Progress | None"] = ContextVar("display", default=None)


@contextmanager
def task(description: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """A bar for the length of the block; yields the function that advances it."""
    bars = display.get()
    if bars is None:
        yield lambda _amount: None
        return
    bar = bars.add_task(description, total=total)
    bars.start()
    try:
        yield lambda amount: bars.advance(bar, amount)
    finally:
        bars.remove_task(bar)
        if not bars.tasks:
            bars.stop()


def track(items: Iterable[T], description: str, total: float | None = None) -> Iterator[T]:
    with task(description, total) as advance:
        for item in items:
            yield item
            advance(1)
