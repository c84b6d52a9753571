"""Loading through transformers, with failures that name the model."""

from collections.abc import Iterator
from contextlib import contextmanager

from safetensors import SafetensorError
from transformers.utils.logging import EmptyTqdm, set_tqdm_hook

from rored.errors import RoredError


@contextmanager
def loading(name: object) -> Iterator[None]:
    try:
        with without_bars():
            yield
    except (OSError, ValueError, KeyError, RuntimeError, SafetensorError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise RoredError(f"{name}: cannot be loaded ({type(error).__name__}: {cause})") from error


@contextmanager
def without_bars() -> Iterator[None]:
    """Silence transformers' bars for reading and writing weights. The Hub's bars for downloads stay."""
    before = set_tqdm_hook(lambda _factory, arguments, options: EmptyTqdm(*arguments, **options))
    try:
        yield
    finally:
        set_tqdm_hook(before)
