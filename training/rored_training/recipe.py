"""What every training recipe holds. A family's own `Recipe` adds to it."""

from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from types import ModuleType

from pydantic import Field

from rored.errors import RoredError
from rored.recipes import Settings, check_recipe, read_recipe
from rored_training.loop import LoopSettings

FAMILIES = ("joint", "luke", "marker", "qwen")
_BUNDLED = Path(__file__).parent / "recipes"


class TrainRecipe(Settings):
    family: str
    base_model: str
    """A Hub id or a folder."""
    seed: int = Field(default=42, ge=0, lt=2**31)
    validation: float = Field(default=0.05, ge=0, lt=1)
    """The share of the training sentences that is held out to choose the best epoch."""
    loop: LoopSettings = LoopSettings()


def family_module(family: object) -> ModuleType:
    if family not in FAMILIES:
        raise RoredError(f"the recipe's family is {family!r}; it must be one of: {', '.join(FAMILIES)}")
    return import_module(f"rored_training.families.{family}")


def load_recipe(recipe: str, overrides: Iterable[str] = ()) -> TrainRecipe:
    """A bundled recipe by its name, or a TOML file, with `KEY=VALUE` changes."""
    values = read_recipe(recipe, _BUNDLED, overrides)
    return check_recipe(family_module(values.get("family")).Recipe, values, recipe)
