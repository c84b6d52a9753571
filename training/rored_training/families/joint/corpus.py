"""The labelled sentences behind the bundled model.

The project holds none of the real text: only labels, each with a hash of its sentence. They are joined here to
pinned public files.
"""

import json
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path

from rored.downloads import fetch
from rored.errors import RoredError
from rored.files.records import read_records
from rored.hashing import digest
from rored.labelled import LabelledText, read_labelled
from rored.text.normalize import normalize

DATA = Path(__file__).parent / "data"
_RONEC = "https://raw.githubusercontent.com/dumitrescustefan/ronec/5ca6a898d4fa42f27fd49501d4a3265e61e9340c"
_MLQE = "https://raw.githubusercontent.com/facebookresearch/mlqe/49510b1905e10b48287fb9064835e3e8579a729e"


def _ronec_json(path: Path) -> Iterator[str]:
    for row in json.loads(path.read_bytes()):
        yield "".join(token + " " * space for token, space in zip(row["tokens"], row["space_after"], strict=True))


def _ronec_conll(path: Path) -> Iterator[str]:
    lines = zipfile.Path(path, "ronec_iob.conllup").read_text(encoding="utf-8").split("\n")
    return (line.removeprefix("# text = ") for line in lines if line.startswith("# text = "))


def _mlqe(path: Path) -> Iterator[str]:
    with tarfile.open(path) as archive:
        for member in archive:
            if member.name.endswith(".tsv") and (table := archive.extractfile(member)):
                yield from (line.decode().split("\t")[1] for line in table)


# The name of a local copy: address, SHA-256 and reader.
_UPSTREAM: dict[str, tuple[str, str, Callable[[Path], Iterator[str]]]] = {
    "ronec-valid.json": (
        f"{_RONEC}/data/valid.json",
        "0c3e08c8fb7058c96d91c30cc3fe12b684b682c1c481e84a9d05aac14b59fe04",
        _ronec_json,
    ),
    "ronec_iob.zip": (
        f"{_RONEC}/ronec_v1/ronec/conllup/zips/ronec_iob.zip",
        "370286f3896e9f28eea8d0e401b713ca7665996d4adaa3ddc0809ea770818d52",
        _ronec_conll,
    ),
    "mlqe-ro-en.tar.gz": (
        f"{_MLQE}/data/ro-en.tar.gz",
        "4e583c684fd4f5847c8f723530cdbaf1d7ef547866a469d4b6446e85350e087a",
        _mlqe,
    ),
    "mlqe-ro-en_test.tar.gz": (
        f"{_MLQE}/data/ro-en_test.tar.gz",
        "da29ec0efb65e5c99b26b0c67c12544842d286b6fd5467d9c3dec25a3c07e6d9",
        _mlqe,
    ),
}


def real_sentences(upstream: str | None) -> list[LabelledText]:
    """`upstream` is a folder with copies of the public files; without it, they are downloaded."""
    texts: dict[str, str] = {}
    for name, (url, checksum, read) in _UPSTREAM.items():
        path = fetch(str(Path(upstream, name)) if upstream else url, f"sha256:{checksum}")
        texts |= {digest(text): text for text in map(normalize, read(path))}
    labelled = []
    for record in read_records(DATA / "labels.jsonl"):
        if record.fields["sentence"] not in texts:
            raise RoredError(f"{record.place}: its sentence is in none of the files {', '.join(_UPSTREAM)}")
        labelled.append(LabelledText.from_row(record.fields | {"text": texts[record.fields["sentence"]]}))
    return labelled


def written_sentences() -> list[LabelledText]:
    return read_labelled(DATA / "written.jsonl")
