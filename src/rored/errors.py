"""The errors that users are meant to read."""

from collections.abc import Iterator
from contextlib import contextmanager


class RoredError(Exception):
    """A fault that the user can mend. Its message names the file or setting, the place and the cause."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a missing library into one line that says what to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise RoredError(
            f"{error.name} is not installed. It comes with the '{extra}' extra: pip install \"rored[{extra}]\""
        ) from error
