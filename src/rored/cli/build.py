"""`rored build`"""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from rored.cli.console import Overrides, results
from rored.errors import RoredError, needs_extra


class Source(StrEnum):
    translated = "translated"
    ro_wikipedia = "ro_wikipedia"


def _file(description: str) -> Any:
    return typer.Option(metavar="FILE", help=description)


def build(
    recipe: Annotated[str, typer.Argument(metavar="RECIPE", help="sample, cpu, gpu, paper, or a TOML file.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The dataset folder. A rerun goes on where it stopped.")],
    fewrel: Annotated[list[str] | None, _file("A FewRel file, in place of the recipe's; may be repeated.")] = None,
    articles: Annotated[str | None, _file("Wikipedia's pages-articles dump, in place of the recipe's.")] = None,
    page_props: Annotated[str | None, _file("Its page_props dump.")] = None,
    truthy: Annotated[str | None, _file("Wikidata's truthy dump.")] = None,
    only: Annotated[Source | None, typer.Option(help="Take positives from this source alone.")] = None,
    limit: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="About N examples from each source, over its relations.")
    ] = None,
    overrides: Overrides = None,
) -> None:
    """Build the RoRED dataset from FewRel and Romanian Wikipedia."""
    dumps = {"articles": articles, "page_props": page_props, "truthy": truthy}
    missing = [name for name, file in dumps.items() if file is None]
    if 0 < len(missing) < len(dumps):
        options = " and ".join(f"--{name.replace('_', '-')}" for name in missing)
        raise RoredError(f"the three dumps go together: give {options} too")
    inputs: dict[str, dict[str, Any]] = {
        "fewrel": {"files": fewrel} if fewrel else {},
        "wikipedia": {} if missing else dumps,
    }

    with needs_extra("build"):
        from rored_builder.build import build_dataset
        from rored_builder.recipe import load_recipe

        manifest = build_dataset(load_recipe(recipe, overrides or (), inputs), recipe, out, only and only.value, limit)
    sizes = ", ".join(f"{split} {entry['rows']:,}" for split, entry in manifest["splits"].items())
    results.print(f"Wrote {out}: {sizes}", soft_wrap=True)
