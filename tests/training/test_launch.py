"""`accelerate launch` with two CPU processes."""

import json
import os
import subprocess
import sys

import pytest
import torch
from safetensors.torch import load_file

from rored.classifier import open_classifier

# The last batch has one row, so one process is left with none.
CHANGES = ["loop.epochs=2", "loop.batch_size=179", "loop.accumulation=2"]
# Starting torch is slow, so one launch runs both commands. Each process notes the rows that it scores.
SCRIPT = """
import json, os, sys
from rored.cli import cli
from rored_training.pairs.model import PairModel

def predict(model, examples, real=PairModel.predict):
    with open(f"scored-{os.environ['RANK']}.txt", "a") as file:
        file.writelines(example.id + " " for example in examples)
    return real(model, examples)

PairModel.predict = predict
for command in json.loads(sys.argv[1]):
    cli(command, standalone_mode=False)
"""


@pytest.fixture(scope="module")
def launched(tmp_path_factory, trained, tiny_settings, pairs, pairs_file, write_pairs):
    folder = tmp_path_factory.mktemp("launch")
    (folder / "script.py").write_text(SCRIPT)
    commands = [
        ["evaluate", str(trained("marker")), "--data", write_pairs(folder / "test.jsonl", pairs[:37]), "--out=report"],
        ["train", "qwen", "--data", pairs_file, "--out=two", *(f"--set={s}" for s in tiny_settings("qwen", *CHANGES))],
    ]
    launch = ["-m", "accelerate.commands.launch", "--multi_gpu", "--num_processes=2", "--main_process_port=0"]
    done = subprocess.run(
        [sys.executable, *launch, "script.py", json.dumps(commands)],
        cwd=folder,
        env=os.environ | {"CUDA_VISIBLE_DEVICES": ""},
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr
    assert (done.stdout.count("kept epoch 2 of 2"), done.stderr.count("epoch 1:")) == (1, 1)
    return folder


def test_every_test_row_is_scored_exactly_once(launched, trained, pairs):
    first, second = ((launched / f"scored-{rank}.txt").read_text().split() for rank in (0, 1))
    ids = [f"test-{number}" for number in range(37)]
    assert first and second
    assert sorted(first + second) == sorted(ids)
    classifier = open_classifier(trained("marker"))
    alone = [classifier.labels[best] for best in classifier.predict(pairs[:37]).argmax(1)]
    rows = map(json.loads, (launched / "report" / "predictions.jsonl").read_text(encoding="utf-8").splitlines())
    assert [(row["id"], row["relation"]) for row in rows] == list(zip(ids, alone, strict=True))


def test_two_processes_train_the_model_that_one_does(launched, train_tiny):
    """Qwen has no dropout, which would differ."""
    alone = train_tiny("qwen", launched / "one", *CHANGES)["training"]["history"]
    together = json.loads((launched / "two" / "rored.json").read_bytes())["training"]["history"]
    assert together == [pytest.approx(epoch, rel=1e-4) for epoch in alone]
    adapters = (load_file(launched / name / "adapter_model.safetensors") for name in ("two", "one"))
    torch.testing.assert_close(*adapters, atol=5e-4, rtol=0)
