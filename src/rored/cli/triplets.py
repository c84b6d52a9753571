"""`rored triplets`"""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from rored.cli.console import Overrides, results
from rored.errors import needs_extra


class Miner(StrEnum):
    bm25 = "bm25"
    late_interaction = "late-interaction"
    union = "union"


def triplets(
    corpus: Annotated[
        str, typer.Argument(metavar="CORPUS", help="A JSONL, CSV or Parquet file, a folder of texts, or a Hub id.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The dataset folder. A rerun goes on where it stopped.")],
    queries: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Rows of query and document_id. Without it, a language model writes them."),
    ] = None,
    miner: Annotated[Miner | None, typer.Option(help="What finds the negatives; bm25 by default.")] = None,
    text_column: Annotated[str | None, typer.Option(metavar="C", help="The corpus's column of text.")] = None,
    id_column: Annotated[str | None, typer.Option(metavar="C", help="The corpus's column of ids.")] = None,
    recipe: Annotated[str, typer.Option(metavar="FILE", help="A TOML file of settings.")] = "triplets",
    overrides: Overrides = None,
) -> None:
    """Mine (query, positive, hard negative) rows from a corpus."""
    columns = {key: name for key, name in (("text_column", text_column), ("id_column", id_column)) if name}
    changes = [*(overrides or ()), *([f"miner={miner}"] if miner else [])]
    with needs_extra("build"):
        from rored_builder.retrieval.build import build_triplets
        from rored_builder.retrieval.recipe import load_recipe

        manifest = build_triplets(load_recipe(recipe, changes, columns), corpus, out, queries)
    for name, found in manifest["retrieval"].items():
        results.print(f"{name} finds the positive with recall@10 {found['recall_at_10']:.3f}, MRR {found['mrr']:.3f}")
    if both := manifest["overlap"]:
        results.print(
            f"The miners' negatives: mean Jaccard {both['mean_jaccard']:.3f};"
            f" none in common for {both['none_in_common']:.0%} of {both['queries']:,} queries",
            soft_wrap=True,
        )
    sizes = ", ".join(f"{split} {entry['rows']:,}" for split, entry in manifest["splits"].items())
    results.print(f"Wrote {out}: {sizes}", soft_wrap=True)
