"""The card of a model folder, from its rored.json and, once it has been scored, its metrics.json."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from huggingface_hub import ModelCardData

from rored.classifier import read_model_file
from rored.files.output import write_text
from rored_hub.cards.markdown import CARD_FILE, render_card
from rored_hub.cards.results import METRICS_FILE, Results, read_results
from rored_hub.tables import Table

TITLES = {"joint": "RoRED extractor", "luke": "LUKE-RoRED", "marker": "Marker-RoRED", "qwen": "Qwen-RoRED"}
_LIBRARIES = {"joint": "rored", "luke": "transformers", "marker": "transformers", "qwen": "peft"}
# Weights keep the licence of the model that they started from. For any other base, the card claims none.
_LICENCES = {
    "bundled": "apache-2.0",
    "FacebookAI/xlm-roberta-base": "mit",
    "FacebookAI/xlm-roberta-large": "mit",
    "Qwen/Qwen3-0.6B": "apache-2.0",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": "apache-2.0",
    "studio-ousia/mluke-large": "apache-2.0",
    "unsloth/Qwen3-0.6B": "apache-2.0",
}


def write_model_card(folder: Path) -> None:
    write_text(folder / CARD_FILE, model_card(folder))


def model_card(folder: Path) -> str:
    """Without a metrics.json in the folder, it gives no scores."""
    metrics = folder / METRICS_FILE
    return described_card(read_model_file(folder), read_results(metrics) if metrics.is_file() else None)


def described_card(described: Mapping[str, Any], results: Results | None = None) -> str:
    """`described` is a rored.json. One without `training` stands for a recipe that was never run."""
    family, base = described["family"], described.get("base_model", "")
    on_hub = bool(re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", base)) and not Path(base).exists()
    metadata = ModelCardData(
        model_name=TITLES[family],
        language=["ro"],
        license=_LICENCES.get(base),
        library_name=_LIBRARIES[family],
        base_model=base if on_hub else None,
        pipeline_tag="token-classification" if family == "joint" else "text-classification",
        tags=["relation-extraction", "wikidata", "romanian", "rored"],
        inference=False,  # the Hub's widget cannot mark a pair of entities
        eval_results=results.headline if results else None,
    )
    recipe = described.get("recipe", {})
    return render_card(
        "extractor.md.jinja" if family == "joint" else "classifier.md.jinja",
        metadata,
        title=TITLES[family],
        family=family,
        base=base if on_hub else Path(base).name,
        on_hub=on_hub,
        licence=_LICENCES.get(base),
        labels=described.get("labels", []),
        types=described.get("types", []),
        training=described.get("training"),
        bundled_labels=recipe.get("bundled_labels") or base == "bundled",
        settings=_settings(recipe),
        results=results,
    )


def _settings(recipe: Mapping[str, Any]) -> Table:
    """The numbers and switches. A text can be a path on the trainer's machine."""
    tables = {"": recipe, "loop.": recipe.get("loop", {}), "lora.": recipe.get("lora", {})}
    rows = [
        (prefix + key, json.dumps(value))
        for prefix, table in tables.items()
        for key, value in table.items()
        if isinstance(value, int | float)
    ]
    return Table("Settings", ("Setting", "Value"), rows)
