"""The tables of a recipe that assembly reads."""

from typing import Literal

from pydantic import Field

from rored.recipes import Settings


class JudgeSettings(Settings):
    backend: Literal["model", "llm", "none"] = "model"
    keep_positive: float = Field(0.5, ge=0, le=1)
    """The bundled model keeps a Wikipedia candidate from this probability that some relation is stated."""
    refuse_negative: float = Field(0.01, ge=0, le=1)
    """It refuses a negative from this one."""


class BalanceSettings(Settings):
    min_examples: int = Field(50, ge=0)
    max_examples: int = Field(1400, ge=1)
    keep_repeats: bool = False


class SplitSettings(Settings):
    by: Literal["sentence", "row"] = "sentence"
    test_share: float = Field(0.2, ge=0, lt=1)


class EntitySettings(Settings):
    backend: Literal["model", "spacy", "names"] = "model"
    model: str = Field("ro_core_news_lg", min_length=1)
    """The name or folder of a spaCy pipeline."""


class NegativeSettings(Settings):
    ratio: float = Field(1, ge=0, le=100)
    """Negatives for each positive."""
    procedure: Literal["clean", "paper"] = "clean"
