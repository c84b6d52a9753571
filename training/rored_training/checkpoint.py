"""Where a run stands, and the one file that lets it go on from there."""

import json
from collections import defaultdict
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from rored.errors import RoredError
from rored.files.output import atomic

CHECKPOINT_FILE = "checkpoint.safetensors"
_FORMAT = "1"


@dataclass
class Position:
    step: int = 0
    epoch_loss: float = 0.0
    """The sum over this epoch's steps so far."""
    history: list[dict[str, float]] = field(default_factory=list)
    best_epoch: int = 0


@dataclass
class RunState:
    weights: list[torch.Tensor]
    average: list[torch.Tensor]
    """The weights' moving average; empty if the recipe has none."""
    optimizer: torch.optim.Optimizer
    scaler: Any
    """fp16's loss scaler, or None."""
    best: list[torch.Tensor] = field(default_factory=list)
    position: Position = field(default_factory=Position)

    def save(self, path: Path) -> None:
        groups = {"weights": self.weights, "average": self.average, "best": self.best}
        tensors = {f"{group}/{index}": each for group, members in groups.items() for index, each in enumerate(members)}
        for index, moments in self.optimizer.state_dict()["state"].items():
            tensors |= {f"optimizer.{name}/{index}": moment for name, moment in moments.items()}
        scaler = self.scaler.state_dict() if self.scaler else {}
        notes = {"format": _FORMAT, "position": json.dumps(asdict(self.position)), "scaler": json.dumps(scaler)}
        with atomic(path) as partial:
            save_file({name: tensor.contiguous() for name, tensor in tensors.items()}, partial, notes)

    def load(self, path: Path) -> None:
        groups: dict[str, dict[int, torch.Tensor]] = defaultdict(dict)
        try:
            with safe_open(path, "pt") as file:
                notes = file.metadata()
                for name in file.keys():  # noqa: SIM118 - not a dict
                    group, index = name.split("/")
                    groups[group][int(index)] = file.get_tensor(name).clone()  # or the file stays mapped
        except SafetensorError as error:
            raise RoredError(f"{path}: damaged ({error}). Delete it to train from the start") from None
        weights, average, self.best = (
            [tensor for _, tensor in sorted(groups.pop(group, {}).items())] for group in ("weights", "average", "best")
        )
        if notes["format"] != _FORMAT or [each.shape for each in weights] != [each.shape for each in self.weights]:
            raise RoredError(f"{path}: made for another network or by another rored. Delete it to train from the start")
        assign(self.weights, weights)
        assign(self.average, average)
        moments: dict[int, dict[str, torch.Tensor]] = defaultdict(dict)
        for group, members in groups.items():
            for number, moment in members.items():
                moments[number][group.removeprefix("optimizer.")] = moment
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": moments})
        if self.scaler and (scaler := json.loads(notes["scaler"])):
            self.scaler.load_state_dict(scaler)
        self.position = Position(**json.loads(notes["position"]))


def copied(weights: list[torch.Tensor], device: str | None = None) -> list[torch.Tensor]:
    return [weight.detach().to(device, copy=True) for weight in weights]


@torch.no_grad()
def assign(weights: list[torch.Tensor], values: list[torch.Tensor]) -> None:
    for weight, value in zip(weights, values, strict=True):
        weight.copy_(value)
