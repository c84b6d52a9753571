"""The whole `rored extract` process against two networks in torch, its cold start, and its memory on a large file."""

import json
import random
import tempfile
from pathlib import Path

from benchmarks.measure import RORED, SHARED, report_speed, run_process, seconds

from rored.batching import batched
from rored.labelled import read_labelled

SENTENCES = 5000
WRITTEN = Path(__file__).parents[1] / "training/rored_training/families/joint/data/written.jsonl"


def large_file(path: Path, sentences: list[str]) -> None:
    """100 MB, mostly in a column that is read and carried along: reading 100 MB of sentences would take an hour."""
    with path.open("w", encoding="utf-8") as file:
        for sentence in sentences[:2000]:
            file.write(json.dumps({"text": sentence, "page": "x" * 50_000}) + "\n")


def torch_rate(layers: int, width: int, rows: list[list[int]]) -> float:
    """Rows a second through an encoder of that shape, in length-sorted batches. Its weights do not matter."""
    import torch
    from transformers import BertConfig, BertModel

    shape = {"num_hidden_layers": layers, "hidden_size": width, "intermediate_size": 4 * width}
    model = BertModel(BertConfig(**shape, num_attention_heads=width // 64, vocab_size=40_000)).eval()
    pad = torch.nn.utils.rnn.pad_sequence
    batches = [pad(list(map(torch.tensor, batch)), True, 1) for batch in batched(sorted(rows, key=len), 8)]
    with torch.inference_mode():
        model(batches[0])
        return len(rows) / seconds(lambda: [model(batch, attention_mask=batch != 1) for batch in batches])


def main() -> None:
    real = SHARED / "native" / "train.jsonl"
    labelled = (read_labelled(real) if real.exists() else []) + read_labelled(WRITTEN)
    sentences = list(dict.fromkeys(text.text for text in labelled))[:SENTENCES]
    with tempfile.TemporaryDirectory() as scratch:
        source, large, out = (Path(scratch, name) for name in ("in.jsonl", "large.jsonl", "out.jsonl"))
        source.write_text("".join(json.dumps({"text": sentence}) + "\n" for sentence in sentences))
        cold = min(run_process([*RORED, "extract", "--text", sentences[0]]).seconds for _ in range(3))
        ours = SENTENCES / run_process([*RORED, "extract", source, "--out", out]).seconds
        mentions = [len(json.loads(line)["entities"]) for line in out.read_bytes().splitlines()]
        large_file(large, sentences)
        peak = run_process([*RORED, "extract", large, "--keep", "page"]).peak_mb
    print(f"one sentence from a cold start: {cold:.2f} s (target under 1)")
    print(f"peak memory on a 100 MB file: {peak:.0f} MB (target under 500)")

    from rored.classifier import BUNDLED_MODEL
    from rored.extraction.runtime import open_reader

    rows = [each.ids for each in open_reader(BUNDLED_MODEL).tokenizer.encode_batch(sentences)]
    pairs, chance = [count * (count - 1) for count in mentions], random.Random(0)
    per_sentence = sum(pairs) / SENTENCES
    base = torch_rate(12, 768, chance.sample(rows, 320))
    large_rate = torch_rate(24, 1024, chance.choices(rows, pairs, k=64)) / per_sentence
    report_speed("rored extract", "sentences/s", ours, "one pass of a base-size encoder", base, 10)
    peer = f"an mLUKE-large shape, once for each of {per_sentence:.1f} pairs"
    report_speed("rored extract", "sentences/s", ours, peer, large_rate, 500)


if __name__ == "__main__":
    main()
