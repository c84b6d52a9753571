"""Each segmenter's sentence F1 on the RRT treebank's development file, with its documents as paragraphs."""

import gzip
import re
from pathlib import Path

from benchmarks.measure import SHARED

from rored.text.normalize import normalize
from rored.text.spans import Span
from rored_builder.wikipedia.segmenters import load_segmenter, sentences

RRT = SHARED / "romanian" / "ro_rrt-ud-dev.conllu.gz"


def score(name: str, documents: list[list[str]]) -> None:
    segment, texts = load_segmenter(name), [" ".join(document) for document in documents]
    right = found = 0
    for document, text, starts in zip(documents, texts, segment(texts), strict=True):
        gold, start = set(), 0
        for sentence in document:
            gold.add(Span(start, start + len(sentence)))
            start += len(sentence) + 1
        spans = sentences(text, starts)
        right, found = right + len(gold.intersection(spans)), found + len(spans)
    total = sum(map(len, documents))
    print(
        f"sentences by {name}: F1 {200 * right / (found + total):.1f} (precision {100 * right / found:.1f}, "
        f"recall {100 * right / total:.1f}) on {total} sentences"
    )


def has_stanza_model() -> bool:
    from stanza.resources.common import DEFAULT_MODEL_DIR

    return Path(DEFAULT_MODEL_DIR, "ro", "tokenize").is_dir()


if RRT.exists():
    parts = gzip.decompress(RRT.read_bytes()).decode().split("# newdoc")
    documents = [list(map(normalize, found)) for part in parts if (found := re.findall(r"(?m)^# text = (.*)", part))]
    score("rules", documents)
    score("spacy", documents)
    if has_stanza_model():
        score("stanza", documents)
    else:
        print("sentences by stanza: skipped until stanza.download('ro') has been run")
else:
    print("sentence scores: skipped, as the RRT treebank is not here")
