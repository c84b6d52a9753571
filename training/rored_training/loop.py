"""The one training loop: accelerate, length-bucketed batches, the best checkpoint, and exact resume."""

import logging
import math
import random
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import torch
from accelerate import Accelerator
from pydantic import Field

from rored import progress
from rored.batching import batched
from rored.files.output import atomic
from rored.recipes import Settings
from rored_training.task import Task

log = logging.getLogger(__name__)

CHECKPOINT_FILE = "checkpoint.pt"
_BATCHES_SORTED_TOGETHER = 50


class LoopSettings(Settings):
    epochs: int = Field(3, ge=1)
    batch_size: int = Field(32, ge=1)
    """Examples in one optimiser step, over all processes."""
    accumulation: int = Field(1, ge=1)
    """Each process takes its share of a batch in this many parts, to save memory."""
    learning_rate: float = Field(2e-5, gt=0)
    weight_decay: float = Field(0.01, ge=0)
    warmup: float = Field(0.06, ge=0, lt=1)
    average: float = Field(0, ge=0, lt=1)
    """Decay of a moving average of the weights, which is what is validated and kept. 0 keeps the weights themselves."""
    precision: Literal["auto", "no", "bf16", "fp16"] = "auto"
    checkpoint_seconds: float = Field(300, ge=0)
    tracker: str | None = None


@dataclass(frozen=True)
class Outcome:
    history: list[dict[str, float]]
    best_epoch: int


def bucketed(lengths: Sequence[int], size: int, seed: str) -> list[list[int]]:
    """Shuffled batches of indices, each of items of about one length."""
    shuffler = random.Random(seed)
    order = shuffler.sample(range(len(lengths)), len(lengths))
    pools = batched(order, size * _BATCHES_SORTED_TOGETHER)
    batches = [batch for pool in pools for batch in batched(sorted(pool, key=lengths.__getitem__), size)]
    shuffler.shuffle(batches)
    return batches


def fit(task: Task[Any], settings: LoopSettings, seed: int, accelerator: Accelerator, work: Path) -> Outcome:
    """Train `task.model`, from the checkpoint in `work` if there is one, and leave it with its best weights."""
    task.model.to(accelerator.device)
    optimizer = torch.optim.AdamW(
        task.parameter_groups(), lr=settings.learning_rate, weight_decay=settings.weight_decay, fused=True
    )
    rates = [group["lr"] for group in optimizer.param_groups]
    model, optimizer = accelerator.prepare(task.model, optimizer)
    weights = [weight for group in optimizer.param_groups for weight in group["params"]]
    state: dict[str, Any] = {"step": 0, "history": [], "best": [], "loss": 0.0}
    state["average"] = _copy(weights) if settings.average else weights

    checkpoint = work / CHECKPOINT_FILE
    if checkpoint.exists():
        state = torch.load(checkpoint, map_location=accelerator.device, weights_only=True)
        _assign(weights, state.pop("weights"))
        optimizer.load_state_dict(state.pop("optimizer"))
        state["average"] = state["average"] if settings.average else weights
        log.info("resuming after step %d", state["step"])

    def save_checkpoint() -> None:
        if accelerator.is_main_process:
            with atomic(checkpoint) as partial:
                torch.save(state | {"weights": weights, "optimizer": optimizer.state_dict()}, partial)

    per_epoch = math.ceil(len(task.epoch(0)) / settings.batch_size)
    total, saved_at = per_epoch * settings.epochs, time.monotonic()
    with progress.task("training", total) as advance:
        advance(state["step"])
        for epoch in range(len(state["history"]), settings.epochs):
            items = task.epoch(epoch)
            batches = bucketed([task.length(item) for item in items], settings.batch_size, f"{seed}/{epoch}")
            model.train()
            for batch in batches[state["step"] - epoch * per_epoch :]:
                step = state["step"]
                # Dropout depends on the step alone, so a resumed run needs no saved random state.
                torch.manual_seed((seed * 1_000_003 + step) * 4096 + accelerator.process_index)
                share = min(
                    (step + 1) / (settings.warmup * total + 1), (total - step) / ((1 - settings.warmup) * total)
                )
                for group, rate in zip(optimizer.param_groups, rates, strict=True):
                    group["lr"] = rate * share
                loss = _backward(task, model, [items[index] for index in batch], settings.accumulation, accelerator)
                accelerator.clip_grad_norm_(weights, 1.0)
                optimizer.step()
                optimizer.zero_grad()
                if settings.average:
                    with torch.no_grad():
                        torch._foreach_lerp_(
                            state["average"], weights, 1 - min(settings.average, (step + 1) / (step + 10))
                        )
                state["step"], state["loss"] = step + 1, state["loss"] + loss
                accelerator.log({"loss": loss}, step=step)
                advance(1)
                if time.monotonic() - saved_at >= settings.checkpoint_seconds:
                    save_checkpoint()
                    saved_at = time.monotonic()
            figures = {"loss": state["loss"] / per_epoch, **_validate(task, weights, state["average"])}
            if all(figures["score"] >= earlier["score"] for earlier in state["history"]):
                state["best"], state["best_epoch"] = _copy(state["average"]), epoch + 1
            state["history"], state["loss"] = [*state["history"], figures], 0.0
            accelerator.log({f"epoch/{name}": value for name, value in figures.items()}, step=state["step"])
            log.info("epoch %d: %s", epoch + 1, ", ".join(f"{name} {value:.4f}" for name, value in figures.items()))
            save_checkpoint()
    _assign(weights, state["best"])
    task.model.eval()
    return Outcome(state["history"], state["best_epoch"])


def _backward(task: Task[Any], model: Any, items: list[Any], accumulation: int, accelerator: Accelerator) -> float:
    """Add the gradient of the batch's mean loss. Every process takes the same number of parts, so none waits forever."""
    processes, total = accelerator.num_processes, 0.0
    for part in range(accumulation):
        share = items[part * processes + accelerator.process_index :: accumulation * processes]
        batch = {name: tensor.to(accelerator.device) for name, tensor in task.collate(share or items[:1]).items()}
        loss = model(**batch)["loss"] * (len(share) * processes / len(items))
        accelerator.backward(loss)
        total += loss.item()
    return total


def _validate(task: Task[Any], weights: list[torch.Tensor], candidate: list[torch.Tensor]) -> dict[str, float]:
    current = _copy(weights)
    _assign(weights, candidate)
    task.model.eval()
    with torch.no_grad():
        figures = task.validate()
    _assign(weights, current)
    return figures


def _copy(weights: list[torch.Tensor]) -> list[torch.Tensor]:
    return [weight.detach().clone() for weight in weights]


@torch.no_grad()
def _assign(weights: list[torch.Tensor], values: list[torch.Tensor]) -> None:
    for weight, value in zip(weights, values, strict=True):
        weight.copy_(value)
