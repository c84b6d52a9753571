"""The card of a model folder, from its rored.json and, once it has been scored, its metrics.json."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from huggingface_hub import ModelCardData

from rored.classifier import read_model_file
from rored.errors import RoredError
from rored_hub.cards.markdown import write_card
from rored_hub.cards.results import Results, read_results
from rored_hub.tables import Table

METRICS_FILE = "metrics.json"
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
    """Write README.md. Without a metrics.json in the folder, it gives no scores."""
    metrics = folder / METRICS_FILE
    write_described_card(folder, read_model_file(folder), read_results(metrics) if metrics.is_file() else None)


def write_described_card(folder: Path, described: Mapping[str, Any], results: Results | None = None) -> None:
    """`described` is a rored.json. One without `training` stands for a recipe that was never run."""
    family, base = described["family"], described.get("base_model", "")
    if family not in TITLES:
        raise RoredError(f"{folder}: unknown model family {family!r}; known: {', '.join(TITLES)}")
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
    settings = {key: value for key, value in _flat(recipe).items() if isinstance(value, int | float)}
    write_card(
        folder,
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
        settings=Table("Settings", ("Setting", "Value"), [(key, json.dumps(value)) for key, value in settings.items()]),
        results=results,
    )


def _flat(table: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat = {}
    for key, value in table.items():
        flat |= _flat(value, f"{prefix}{key}.") if isinstance(value, dict) else {f"{prefix}{key}": value}
    return flat
