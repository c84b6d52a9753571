"""A dataset folder as a repository, and the checks that it must pass."""

import shutil
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from rored.dataset import MANIFEST_FILE, read_examples, read_manifest, read_rows, split_files
from rored.errors import RoredError
from rored.files.output import write_text
from rored.hashing import sentence_key
from rored_hub.cards.checks import check_card
from rored_hub.cards.datasets import FIGURES, SAME_STORY_FILE
from rored_hub.cards.markdown import CARD_FILE, locate
from rored_hub.statistics import dataset_statistics


def releasable_manifest(folder: Path) -> dict[str, Any]:
    manifest = read_manifest(folder)
    if manifest.get("kind") not in ("dataset", "triplets") or not manifest.get("splits"):
        raise RoredError(f"{folder}: not a finished folder of `rored build` or `rored triplets` (see {MANIFEST_FILE})")
    if manifest.get("recipe_name") == "sample":
        raise RoredError(
            f"{folder}: was built with the `sample` recipe, which is for trying rored, and is not released"
        )
    if manifest.get("limit") is not None:
        raise RoredError(f"{folder}: was built with --limit {manifest['limit']}, and a trial is not released")
    return manifest


def stage_dataset(source: Path, folder: Path, repo_id: str) -> None:
    """The card is the folder's own, so that what its owner added, such as a corpus's licence, is published."""
    manifest = releasable_manifest(source)
    data = [entry["file"] for entry in (*manifest["splits"].values(), manifest.get("side_file")) if entry]
    for name in data:
        if Path(name).is_absolute() or ".." in Path(name).parts or not (source / name).is_file():
            raise RoredError(f"{source}: {MANIFEST_FILE} lists {name}, which is not in this folder")
    check_card(source, "dataset")
    _check_loads(source, manifest)
    if manifest["kind"] == "triplets":
        _check_triplets(source)
    else:
        _check_examples(source, may_leak=manifest.get("recipe_name") == "paper")
    figures = [f"{FIGURES}/{path.name}" for path in (source / FIGURES).glob("[!.]*") if path.is_file()]
    beside = [SAME_STORY_FILE] if (source / SAME_STORY_FILE).is_file() else []
    for name in (MANIFEST_FILE, *data, *figures, *beside):
        (folder / name).parent.mkdir(exist_ok=True)
        shutil.copyfile(source / name, folder / name)
    write_text(folder / CARD_FILE, locate((source / CARD_FILE).read_text(encoding="utf-8-sig"), repo_id))


def _check_loads(folder: Path, manifest: Mapping[str, Any]) -> None:
    import datasets

    datasets.disable_progress_bars()
    with TemporaryDirectory(ignore_cleanup_errors=True) as cache:  # Windows keeps mapped files
        try:
            rows = datasets.load_dataset(str(folder.resolve()), cache_dir=cache).num_rows
        except Exception as error:  # the library raises a dozen kinds
            raise RoredError(f"{folder}: `load_dataset` cannot open it: {error.__cause__ or error}") from error
    for split, entry in manifest["splits"].items():
        if rows[split] != entry["rows"]:
            raise RoredError(f"{folder / entry['file']}: has {rows[split]:,} rows; the manifest says {entry['rows']:,}")


def _check_examples(folder: Path, may_leak: bool) -> None:
    for (path,) in split_files(folder).values():
        for example, row in read_examples([path]):
            for role, span in (("head", example.head), ("tail", example.tail)):
                if (found := span.of(example.text)).lower() != row[role]["text"]:
                    raise RoredError(
                        f"{path}: row {example.id}: the {role} is {row[role]['text']!r}, but its span holds {found!r}"
                    )
    if not may_leak and (leaked := dataset_statistics(folder).leaked_rows):
        raise RoredError(
            f"{folder}: the splits leak: {leaked:,} held-out rows have their sentence in train."
            " Only the `paper` recipe is released so"
        )


def _check_triplets(folder: Path) -> None:
    sides: dict[str, str] = {}
    for split, (path,) in split_files(folder).items():
        positives = {}
        for place, row in read_rows(path):
            if not all(row.get(column) for column in ("anchor", "positive", "negative")):
                raise RoredError(f"{place}: the anchor, positive or negative is empty")
            if row["positive"] == row["negative"]:
                raise RoredError(f"{place}: the negative is the positive")
            positives[row["positive"]] = place
        for positive, place in positives.items():
            if (other := sides.setdefault(sentence_key(positive), split)) != split:
                raise RoredError(f"{place}: the splits leak: this positive is in {other} too")
