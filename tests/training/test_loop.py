import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from rored.errors import RoredError
from rored_training import hardware
from rored_training.checkpoint import CHECKPOINT_FILE
from rored_training.loop import LoopSettings, bucketed, fit, rate_share


class Line(torch.nn.Module):
    def __init__(self, dropout, width):
        super().__init__()
        self.layers = torch.nn.Sequential(
            torch.nn.Linear(3, width), torch.nn.Dropout(dropout), torch.nn.Linear(width, 1)
        )

    def forward(self, points):
        return {"loss": (self.layers(points)[:, 0] - points.sum(1)).square().mean()}


class LineTask:
    """Learns the sum of three numbers. It can stop at a given batch, and be given its validation scores."""

    def __init__(self, dropout=0.0, stop_at=None, scores=None, width=8):
        torch.manual_seed(0)
        self.model, self.points = Line(dropout, width), list(torch.randn(22, 3))
        self.stop_at, self.scores, self.batches, self.validated = stop_at, scores, 0, []

    def epoch(self, number):
        return self.points

    def length(self, item):
        return int(item[0] * 10)

    def collate(self, items):
        self.batches += 1
        if self.batches == self.stop_at:
            raise KeyboardInterrupt
        return {"points": torch.stack(items)}

    def parameter_groups(self):
        return [
            {"params": self.model.layers[0].parameters()},
            {"params": self.model.layers[2].parameters(), "lr": 0.02},
        ]

    def validate(self):
        self.validated.append(self.weights())
        return {"score": self.scores.pop(0) if self.scores else -self.model(torch.stack(self.points))["loss"].item()}

    def weights(self):
        return torch.nn.utils.parameters_to_vector(self.model.parameters()).detach()


def run(task, work, **changes):
    settings = LoopSettings(**{"batch_size": 5, "learning_rate": 0.05, "precision": "no"} | changes)
    return fit(task, settings, 1, hardware.start_accelerator(settings.precision, None, work), work)


@given(st.lists(st.integers(1, 300), max_size=400), st.integers(1, 40))
def test_batches_hold_every_item_once_and_at_most_one_is_short(lengths, size):
    batches = bucketed(lengths, size, "seed")
    assert sorted(index for batch in batches for index in batch) == list(range(len(lengths)))
    assert sum(len(batch) != size for batch in batches) <= 1


def test_batches_need_little_padding_and_differ_by_seed():
    lengths = [10 + index * 7 % 90 for index in range(3200)]
    batches = bucketed(lengths, 32, "a")
    assert sum(len(batch) * max(lengths[index] for index in batch) for batch in batches) < 1.05 * sum(lengths)
    assert batches == bucketed(lengths, 32, "a") != bucketed(lengths, 32, "b")


@given(st.integers(1, 500), st.floats(0, 0.9))
def test_the_rate_is_never_zero_nor_above_the_recipes(total, warmup):
    assert all(0 < rate_share(step, total, warmup) <= 1 + 1e-9 for step in range(total))


@pytest.mark.parametrize("precision", ["no", "bf16"])
def test_it_learns(tmp_path, precision):
    history = run(LineTask(), tmp_path, epochs=12, precision=precision).history
    assert history[-1]["loss"] < history[0]["loss"] / 100


@pytest.mark.parametrize("average", [0, 0.9])
@pytest.mark.parametrize("stop_at", [1, 3, 6, 7, 15])
def test_a_stopped_run_ends_as_an_unbroken_one(tmp_path, stop_at, average):
    unbroken, resumed = LineTask(dropout=0.3), LineTask(dropout=0.3)
    expected = run(unbroken, tmp_path / "unbroken", average=average)
    with pytest.raises(KeyboardInterrupt):
        run(LineTask(dropout=0.3, stop_at=stop_at), tmp_path, average=average, checkpoint_seconds=0)
    assert run(resumed, tmp_path, average=average) == expected
    assert resumed.batches == 16 - stop_at
    assert torch.equal(resumed.weights(), unbroken.weights())


@pytest.mark.parametrize("accumulation", [2, 7])
def test_accumulation_changes_no_step(tmp_path, accumulation):
    whole, parts = LineTask(), LineTask()
    run(whole, tmp_path / "whole")
    run(parts, tmp_path / "parts", accumulation=accumulation)
    torch.testing.assert_close(parts.weights(), whole.weights())


def test_the_best_epoch_is_kept(tmp_path):
    task = LineTask(scores=[0.2, 0.9, 0.5])
    assert run(task, tmp_path).best_epoch == 2
    assert torch.equal(task.weights(), task.validated[1])
    assert not torch.equal(task.weights(), task.validated[2])


def test_the_average_is_what_is_kept_and_leaves_training_alone(tmp_path):
    plain, averaged = LineTask(), LineTask()
    histories = run(plain, tmp_path / "a").history, run(averaged, tmp_path / "b", average=0.9).history
    assert [epoch["loss"] for epoch in histories[0]] == [epoch["loss"] for epoch in histories[1]]
    assert not torch.equal(plain.weights(), averaged.weights())


def test_a_run_that_diverges_stops(tmp_path):
    with pytest.raises(RoredError, match=r"lower loop\.learning_rate"):
        run(LineTask(), tmp_path, learning_rate=1e30)


def test_a_checkpoint_that_is_damaged_or_of_another_network_is_named(tmp_path):
    run(LineTask(), tmp_path)
    with pytest.raises(RoredError, match="another network"):
        run(LineTask(width=4), tmp_path)
    (tmp_path / CHECKPOINT_FILE).write_bytes((tmp_path / CHECKPOINT_FILE).read_bytes()[:-9])
    with pytest.raises(RoredError, match="damaged"):
        run(LineTask(), tmp_path)


@pytest.mark.parametrize(("flag", "precision"), [("avx2", "no"), ("avx512_bf16", "bf16"), ("amx_bf16", "bf16")])
def test_bf16_is_chosen_only_where_the_cpu_has_it(monkeypatch, flag, precision):
    assert flag in torch.cpu.get_capabilities() or torch.cpu.get_capabilities()["architecture"] != "x86_64"
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {flag: True})
    assert hardware.fastest_precision(torch.device("cpu")) == precision
