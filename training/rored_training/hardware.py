"""The device and the precision that suit this machine."""

from pathlib import Path

import torch
from accelerate import Accelerator, PartialState
from accelerate.tracking import get_available_trackers

from rored.errors import RoredError


def fastest_precision(device: torch.device) -> str:
    """Half precision only where the hardware has it: emulated, it is several times slower than fp32."""
    if device.type == "cuda":
        return "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"
    capabilities = torch.cpu.get_capabilities()
    return (
        "bf16" if device.type == "cpu" and (capabilities.get("amx_bf16") or capabilities.get("avx512_bf16")) else "no"
    )


def start_accelerator(precision: str, tracker: str | None, logs: Path) -> Accelerator:
    installed = sorted(map(str, get_available_trackers()))
    if tracker and tracker not in installed:
        raise RoredError(f"loop.tracker: {tracker} is not installed (installed: {', '.join(installed) or 'none'})")
    if precision == "auto":
        precision = fastest_precision(PartialState().device)
    return Accelerator(mixed_precision=precision, log_with=tracker, project_dir=logs)
