"""`rored train`."""

from pathlib import Path
from typing import Annotated

import typer

from rored.cli.console import Overrides, results
from rored.errors import needs_extra


def train(
    recipe: Annotated[
        str, typer.Argument(metavar="RECIPE", help="marker, marker-cpu, luke, qwen, extractor, or a TOML file.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The model folder. A stopped run resumes in it.")],
    data: Annotated[
        str | None,
        typer.Option(metavar="DATASET", help="A dataset folder, a Hub id, or a file in RoRED's or FewRel's layout."),
    ] = None,
    overrides: Overrides = None,
) -> None:
    """Train a relation model from a recipe."""
    with needs_extra("train"):
        from rored_training import run
        from rored_training.recipe import load_recipe

        training = run.train(load_recipe(recipe, overrides or ()), data, out)["training"]
    best = training["history"][training["best_epoch"] - 1]
    figures = ", ".join(f"{name} {value:.4f}" for name, value in best.items())
    results.print(
        f"{out}: kept epoch {training['best_epoch']} of {len(training['history'])} ({figures})", soft_wrap=True
    )
