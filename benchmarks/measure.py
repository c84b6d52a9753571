"""Timing, peak memory and the lines that benchmarks print."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

SHARED = Path(__file__).parents[2] / "shared" / "data"
RORED = [sys.executable, "-m", "rored"]


@dataclass(frozen=True)
class Usage:
    seconds: float
    cpu_seconds: float
    peak_mb: float
    """Of the largest single process."""


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The best wall time of some runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def run_process(command: Sequence[object]) -> Usage:
    """Linux counts the parent's memory at the fork into a child's peak: call this before loading anything large."""
    start = time.perf_counter()
    process = subprocess.Popen([str(part) for part in command], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if code := os.waitstatus_to_exitcode(status):
        raise subprocess.CalledProcessError(code, process.args)
    peak_mb = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Usage(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak_mb)


def report_speed(what: str, unit: str, ours: float, peer: str, theirs: float, target: float) -> None:
    ratio = ours / theirs
    verdict = "met" if ratio >= target else "MISSED"
    print(
        f"{what}: {ours:,.1f} {unit}; {peer}: {theirs:,.2f}; {ratio:,.1f}x (target {target:g}x, {verdict})", flush=True
    )
