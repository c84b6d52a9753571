"""A model folder as a repository, and the proof that it works from the published files alone."""

import json
import shutil
from pathlib import Path

import numpy as np

from rored.classifier import MODEL_PATTERNS, open_classifier
from rored.errors import RoredError
from rored.example import Example
from rored.files.output import write_text
from rored.text.spans import Span
from rored_hub.cards.markdown import CARD_FILE, locate
from rored_hub.cards.models import model_card

_PROBE = Example("Ion Creangă s-a născut la Humulești.", Span(0, 11), Span(26, 35))


def stage_model(source: Path, folder: Path, repo_id: str) -> None:
    """Only the kinds of file that rored loads are published. The card is made anew, since scores arrive after it."""
    adapter = source / "adapter_config.json"
    if adapter.exists() and Path(base := json.loads(adapter.read_bytes())["base_model_name_or_path"]).is_absolute():
        raise RoredError(f"{source}: its base model is the folder {base}, so nobody else could load this adapter")
    card = model_card(source)
    for path in source.rglob("*"):
        name = path.relative_to(source)
        private = name.parts[0] == "logs" or any(part.startswith(".") for part in name.parts)
        if path.is_file() and not private and any(map(name.match, MODEL_PATTERNS)):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, folder / name)
    write_text(folder / CARD_FILE, locate(card, repo_id))
    check_predicts(folder, source)


def check_predicts(folder: Path, source: Path) -> None:
    """`folder` holds the files of `source` that are published."""
    try:
        model = open_classifier(folder)
        scores = model.predict([_PROBE])
        if scores.shape != (1, len(model.labels)) or not np.isfinite(scores).all():
            raise ValueError("its scores are not a number for each label")
    except Exception as error:  # whatever the family's libraries raise
        cause = str(error).replace(str(folder), str(source))
        raise RoredError(f"{source}: the model does not reload and predict: {cause}") from error
