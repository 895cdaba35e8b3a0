"""Timing and output helpers of the benchmark scripts."""

from __future__ import annotations

import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Callable

Figures = dict[str, float]

TABQ = os.environ["TABQ_BUILD_DIR"] + "/bin/tabq"
SECONDS = float(os.environ["TABQ_BENCH_SECONDS"])
QUICK = os.environ.get("TABQ_BENCH_QUICK") == "1"


def tabq(*arguments: str) -> str:
    return subprocess.run([TABQ, *arguments], check=True, capture_output=True, text=True).stdout


def percentiles(samples_ns: list[float]) -> Figures:
    figures = {"p50_ns": statistics.median(samples_ns)}
    if len(samples_ns) >= 100:
        figures["p99_ns"] = statistics.quantiles(samples_ns, n=100)[-1]
    return figures


def time_calls(call: Callable[[], object], group_size: int = 1, pause_s: float = 0) -> Figures:
    """Times groups of calls for the set time, after a fifth of it to warm up."""
    samples: list[float] = []
    warm = time.monotonic() + SECONDS / 5
    while time.monotonic() < warm + SECONDS or len(samples) < 20:
        began = time.perf_counter_ns()
        for _ in range(group_size):
            call()
        ended = time.perf_counter_ns()
        if time.monotonic() >= warm:
            samples.append((ended - began) / group_size)
        if pause_s:
            time.sleep(pause_s)
    return percentiles(samples)


def resident_bytes(pid: int) -> float:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")


def at_rest(pid: int, watched_s: float) -> Figures:
    """Gives a process a second to settle, and then measures what all its threads use."""

    def used() -> tuple[int, int]:
        threads = [each.read_text().split() for each in Path(f"/proc/{pid}/task").glob("*/schedstat")]
        if not threads:
            raise SystemExit(f"the process {pid} has ended")
        return sum(int(fields[0]) for fields in threads), sum(int(fields[2]) for fields in threads)

    time.sleep(1)
    before = used()
    time.sleep(watched_s)
    cpu_ns, wake_ups = (now - then for now, then in zip(used(), before))
    return {"cpu_percent": cpu_ns / watched_s / 1e7, "wake_ups_per_s": wake_ups / watched_s}


def main(scenarios: dict[str, Callable[[str], Figures]]) -> None:
    print(json.dumps(scenarios[sys.argv[1]](sys.argv[2])))
