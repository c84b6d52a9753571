import json
from dataclasses import dataclass
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from benchmarks.corpora import write_corpus

from rored_builder.retrieval.build import build_triplets
from rored_builder.retrieval.recipe import load_recipe

WIDE = ("bm25.min_ratio=0", "bm25.min_idf_share=0", "bm25.rare_terms=0", "late_interaction.min_ratio=0")


@dataclass
class Built:
    out: Path
    manifest: dict

    @property
    def rows(self):
        files = {split: self.out / entry["file"] for split, entry in self.manifest["splits"].items()}
        return [row | {"split": split} for split, file in files.items() for row in pq.read_table(file).to_pylist()]

    @property
    def aside(self):
        return pq.read_table(self.out / "same_story.parquet").to_pylist()

    def stage(self, name):
        return next(stage for stage in self.manifest["stages"] if stage["name"] == name)


@pytest.fixture(scope="session")
def generated(tmp_path_factory):
    files = write_corpus(tmp_path_factory.mktemp("generated"), 240)
    return [file.read_text(encoding="utf-8").splitlines() for file in files]


@pytest.fixture
def documents(generated):
    return [json.loads(line) for line in generated[0]]


@pytest.fixture
def queries(generated):
    return [json.loads(line) for line in generated[1]]


@pytest.fixture
def saved(tmp_path):
    def save(name, rows):
        (tmp_path / name).write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
        return tmp_path / name

    return save


@pytest.fixture
def build(tmp_path, saved):
    """Builds from rows or from files. Unless `wide` is false, any document that shares a term can be a negative."""

    def run(corpus, queries, *settings, wide=True, out="out"):
        corpus = saved("corpus.jsonl", corpus) if isinstance(corpus, list) else corpus
        queries = saved("queries.jsonl", queries) if isinstance(queries, list) else queries
        recipe = load_recipe(overrides=["scores=true", *(WIDE if wide else ()), *settings])
        return Built(tmp_path / out, build_triplets(recipe, str(corpus), tmp_path / out, queries))

    return run
