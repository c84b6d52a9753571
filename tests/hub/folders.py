"""Small dataset folders, written by the code that writes real ones, and a reader of their cards."""

import io
import re
from contextlib import redirect_stdout
from dataclasses import replace

import pyarrow as pa

from rored.example import NEGATIVE, NO_RELATION, TRANSLATED, WIKIPEDIA, Example
from rored.files.output import claim_folder
from rored.relations import describe
from rored.text.spans import Span
from rored_builder.build import ROWS
from rored_builder.output import publish
from rored_builder.recipe import load_recipe
from rored_builder.runner import Runner
from rored_hub.cards import write_dataset_card
from rored_hub.cards.markdown import locate

_KINDS = [("P19", TRANSLATED), ("P19", WIKIPEDIA), ("P20", WIKIPEDIA), (NO_RELATION, NEGATIVE)]


def rows(numbers, **changes):
    for number in numbers:
        relation, source = _KINDS[number % len(_KINDS)]
        text = f"Ana Pop a trăit la Sibiu în anul {1900 + number}."
        example = replace(Example(text, Span(0, 7), Span(19, 24), relation, source=source, id=str(number)), **changes)
        yield example.to_row([describe(example.relation).label, ""])


def write_dataset(out, splits=None, recipe="cpu", overrides=(), limit=None):
    manifest = {
        "kind": "dataset",
        "recipe_name": recipe,
        "recipe": load_recipe(recipe, overrides).published(),
        "limit": limit,
        "judge_model": "0123abcd",
    }
    splits = splits or {"train": rows(range(12)), "test": rows(range(12, 16))}
    with claim_folder(out, "build") as work:
        publish(out, splits, ROWS, Runner(work), manifest, write_dataset_card)
    return out


def write_triplets(out, splits=None, source="știri"):
    columns = ("anchor", "positive", "negative", "query_source")
    splits = splits or {"train": ["Sibiu", "Iași"], "test": ["Cluj"]}
    tables = {
        split: [
            dict(zip(columns, (f"Unde e {town}?", f"{town} e un oraș.", "Un sat.", source), strict=True))
            for town in towns
        ]
        for split, towns in splits.items()
    }
    manifest = {"kind": "triplets", "recipe": {}, "sources": {source: sum(map(len, tables.values()))}}
    manifest["side_file"] = {"file": "same_story.jsonl", "rows": 0}

    def write_beside(staging):
        (staging / "same_story.jsonl").write_text("\n")
        write_dataset_card(staging)

    with claim_folder(out, "triplets") as work:
        publish(out, tables, pa.schema(dict.fromkeys(columns, pa.string())), Runner(work), manifest, write_beside)
    return out


def snippet(card):
    return re.search(r"```python\n(.*?)```", card, re.DOTALL)[1]


def run_snippet(card, folder):
    """What the card's Python prints."""
    with redirect_stdout(io.StringIO()) as printed:
        exec(snippet(locate(card, folder.as_posix())), {})
    return printed.getvalue()
