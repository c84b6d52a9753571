"""One training run: from a recipe and data to a model folder."""

import json
import logging
import shutil
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator
from accelerate.utils import set_seed
from safetensors import SafetensorError

from rored import progress
from rored.classifier import MODEL_FILE, MODEL_FORMAT, read_model_file
from rored.dataset import fingerprint
from rored.errors import RoredError
from rored.files.output import WORK_FOLDER, claim_folder, write_json
from rored.repositories import public_name
from rored_hub.cards import write_model_card
from rored_training.checkpoint import CHECKPOINT_FILE
from rored_training.hardware import start_accelerator
from rored_training.loop import fit
from rored_training.pretrained import without_bars
from rored_training.recipe import TrainRecipe, family_module
from rored_training.task import Task

log = logging.getLogger(__name__)

_RUN_FILE = "run.json"
_MAY_BE_PATHS = ("base_model", "tokenizer")  # rored.json gets published
_FREE_TO_CHANGE = {"loop.accumulation", "loop.checkpoint_seconds", "loop.tracker"}


def train(recipe: TrainRecipe, data: str | None, out: Path) -> dict[str, Any] | None:
    """Train into the folder `out`, or go on with the same run there. The main process returns its `rored.json`."""
    if data is None and recipe.family != "joint":
        raise RoredError(f"a {recipe.family} model needs --data: a dataset folder, a Hub id or a JSONL file")
    settings = _flat(recipe.model_dump(mode="json"))
    run = {key: value for key, value in settings.items() if key not in _FREE_TO_CHANGE}
    run["the data"] = fingerprint(data) if data else None
    accelerator = start_accelerator(recipe.loop.precision, recipe.loop.tracker, out / "logs")
    if not accelerator.is_main_process:  # one process speaks for all
        logging.disable(logging.WARNING)
        progress.display.set(None)
    with claim_folder(out, "train") if accelerator.is_main_process else nullcontext(), without_bars():
        accelerator.wait_for_everyone()
        _refuse_another_run(out, run)
        if (out / MODEL_FILE).exists():
            log.info("%s already holds this model", out)
        else:
            set_seed(recipe.seed)
            task = family_module(recipe.family).make_task(recipe, data)
            if accelerator.is_main_process:
                write_json(out / WORK_FOLDER / _RUN_FILE, run)
            accelerator.init_trackers("rored", {key: str(value) for key, value in settings.items()})
            _fit_and_save(task, recipe, accelerator, out)
        accelerator.wait_for_everyone()
        accelerator.end_training()
        if not accelerator.is_main_process:
            return None
        for path in (out / WORK_FOLDER).iterdir():  # the checkpoint, and any half-written one that a kill left
            if path.is_file() and path.name != _RUN_FILE and not path.name.startswith("train."):
                path.unlink()
    return read_model_file(out)


def _fit_and_save(task: Task[Any], recipe: TrainRecipe, accelerator: Accelerator, out: Path) -> None:
    try:
        end = fit(task, recipe.loop, recipe.seed, accelerator, out / WORK_FOLDER)
        training = {"history": end.history, "best_epoch": end.best_epoch, "examples": len(task.epoch(0))}
        if accelerator.is_main_process:
            _save(task, recipe, training, out)
    except torch.OutOfMemoryError:
        raise RoredError("the GPU ran out of memory; raise loop.accumulation, and the run goes on") from None
    except SafetensorError as error:  # how it reports a full disk
        raise RoredError(f"{out}: cannot be written ({error})") from None


def _flat(table: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in table.items():
        flat |= _flat(value, f"{prefix}{key}.") if isinstance(value, dict) else {f"{prefix}{key}": value}
    return flat


def _refuse_another_run(out: Path, run: dict[str, Any]) -> None:
    """A run that left neither a model nor a checkpoint has nothing to lose, and gives way."""
    work = out / WORK_FOLDER
    if not (out / MODEL_FILE).exists() and not (work / CHECKPOINT_FILE).exists():
        return
    earlier = json.loads((work / _RUN_FILE).read_bytes()) if (work / _RUN_FILE).exists() else {}
    changed = [f"{key} was {earlier.get(key)}, is {value}" for key, value in run.items() if earlier.get(key) != value]
    if changed:
        raise RoredError(
            f"{out}: holds another run ({'; '.join(changed[:3])}). Choose a new folder, or delete this one"
        )


def _save(task: Task[Any], recipe: TrainRecipe, training: dict[str, Any], out: Path) -> None:
    """A folder is a model once it has `rored.json`, so that file moves in last."""
    staging = out / WORK_FOLDER / "staging"
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir()
    settings = recipe.model_dump(mode="json")
    settings |= {key: public_name(value) for key, value in settings.items() if key in _MAY_BE_PATHS and value}
    described = {
        "format": MODEL_FORMAT,
        "family": recipe.family,
        "base_model": settings["base_model"],
        "recipe": settings,
        "training": training,
    }
    write_json(staging / MODEL_FILE, described | task.save(staging))
    write_model_card(staging)
    for path in sorted(staging.iterdir(), key=lambda path: path.name == MODEL_FILE):
        if path.is_dir():
            shutil.rmtree(out / path.name, ignore_errors=True)
        else:
            shutil.copymode(staging / MODEL_FILE, path)  # safetensors makes its files readable by their owner alone
        path.replace(out / path.name)
    staging.rmdir()
