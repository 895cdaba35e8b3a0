"""The results as one JSON-ready document, and that document as tables."""

from __future__ import annotations

import os
import platform
import re
import statistics
from pathlib import Path
from typing import Any

from .ratios import RATIOS, Round

Document = dict[str, Any]

# Figure: heading, and the divisor that gives the heading's unit.
COLUMNS = {
    "p50_ns": ("p50 µs", 1e3),
    "p99_ns": ("p99 µs", 1e3),
    "p999_ns": ("p99.9 µs", 1e3),
    "with_ack_p50_ns": ("with its ack, p50 µs", 1e3),
    "jobs_per_s": ("jobs/s", 1),
    "messages_per_s": ("million/s", 1e6),
    "line_before_ns": ("cache line ns", 1),
    "p50_ms": ("p50 ms", 1),
    "p99_ms": ("p99 ms", 1),
    "max_ms": ("max ms", 1),
    "longest_frame_ms": ("longest frame ms", 1),
    "megabytes_per_s": ("MB/s", 1),
    "cpu_percent": ("% of a core", 1),
    "wake_ups_per_s": ("wake-ups/s", 1),
    "bytes_per_item": ("bytes an item when full", 1),
    "kills": ("kills", 1),
    "time_ms": ("ms", 1),
    "first_ms": ("first item with checkout, ms", 1),
    "files": ("files", 1),
    "items": ("items", 1),
    "add_ms": ("tabq add, ms", 1),
    "items_per_s": ("items/s", 1),
    "resident_bytes": ("resident MB", 1e6),
    "tmpfs_bytes": ("tmpfs KiB", 1024),
}

TITLES = {
    "poll": "One-way latency, polling",
    "block": "One-way latency, blocking (tabq-adaptive spins briefly first; tabq-never does not)",
    "one_core": "One-way latency, blocking, both processes on one CPU",
    "paced": "Latency from the intended send time at 1 million/s, polling",
    "paced_block": "Latency from the intended send time at 1 million/s, blocking",
    "stream": "Throughput, one to one, blocking",
    "stream_poll": "Throughput, one to one, polling",
    "batch": "Throughput, one to one, in batches of 64",
    "mpmc": "Throughput, four to four",
    "clients_4": "Throughput, two to two",
    "clients_16": "Throughput, eight to eight",
    **{
        f"size_{size}": f"One-way latency, polling, {size:,} bytes copied"
        for size in (32, 4096, 65536, 1 << 20)
    },
    **{f"lend_{size}": f"Hand-over of {size:,} bytes with no copy" for size in (4096, 1 << 20)},
    "sync": "A synced push, one writer",
    "sync16": "A synced push, sixteen writers",
    "depth": "A push and a pop, by the tab's depth",
    "sustained": "Pushes and pops through the C ABI for some seconds, by the tab's depth",
    "next": "next(), by how many items are not yet due",
    "claim_plain": "A claim, by the tab's depth",
    "claim_delayed": "A claim, by the tab's depth, with all but 16 items not yet due",
    "claim_five_priorities": "A claim, by the tab's depth, with five priorities",
    "claim_distinct_priorities": "A claim, by the tab's depth, with no two priorities alike",
    "jobs_python": "From Python: enqueue to result, three workers (fsync: tabq about every 0.1 s, Redis 1 s)",
    "jobs_node": "From Node: the same (bullmq-N runs N jobs at once in each worker, and tabq one)",
    "python": "From Python: a push and a pop, or a peek at so many bytes",
    "node": "From Node: a push and a pop, or a peek at so many bytes",
    "add": "tabq add, as a whole process",
    "import": "tabq import, by lines",
    "echo": "From a key to its echo",
    "bulk": "Relaying output",
    "gap": "From an agent's done to the first byte of the next prompt",
    "work_item": "An item that changes one file, by tabq work and by shell loops",
    "work_jobs": "Items that sleep, add a file, pass a check and land, by the number of workers",
    "work_idle": "tabq work --follow at rest, after an item",
    "hub_hosts": "Five-second items that land at a remote, by the number of hosts",
    "hub_landing": "The same with items that take no time",
    "hub_take": "An empty item from a hub, and tabq add, by the number that wait",
    "panel": "From a change to its arrival at 50 WebSockets",
    "review_items": "The panel's first screen of a review of 500 items",
    "review_diff": "The panel's first screen of a diff of 50,000 lines in one file",
    "review_files": "The panel's first screen of a diff of 50,000 lines in 1,000 files",
    "idle": "At rest",
    "lock_death": "From killing a lock holder to the next caller's return",
    "recovery": "Recovery from the journal",
    "memory": "Memory",
}


def document(rounds: list[Round], errors: dict[str, str], settings: Document) -> Document:
    spreads = {}
    for ratio in RATIOS:
        values, alike = ratio.values(rounds)
        if values:
            spreads[ratio.name] = {**_spread(values), "alike": alike, "of": f"{ratio.top} / {ratio.bottom}"}
            spreads[ratio.name]["target"] = ratio.verdict(statistics.median(values))
    samples: dict[str, dict[str, list[float]]] = {}
    for one in rounds:
        for name, figures in sorted(one.items()):
            for figure, value in figures.items():
                samples.setdefault(name, {}).setdefault(figure, []).append(value)
    return {
        "ratios": {name: spread["median"] for name, spread in spreads.items()},
        "ratio_spreads": spreads,
        "figures": {
            name: {figure: _spread(values) for figure, values in figures.items()}
            for name, figures in samples.items()
        },
        "errors": errors,
        "settings": settings,
        "machine": _machine(),
    }


def tables(results: Document) -> str:
    blocks = [
        "{cpu}, {cpus} CPUs, Linux {kernel}\n".format(**results["machine"])
        + "{bytes}-byte messages; median (least-greatest) of {rounds} × {seconds} s".format(
            **results["settings"]
        )
    ]
    scenarios: dict[str, Document] = {scenario: {} for scenario in TITLES}
    for name, figures in results["figures"].items():
        scenarios.setdefault(name.partition("/")[0], {})[name] = figures
    blocks += [_scenario_table(TITLES.get(name, name), runs) for name, runs in scenarios.items() if runs]
    rows = [
        [name, _cell(spread), spread["target"], spread["of"], _basis(spread)]
        for name, spread in results["ratio_spreads"].items()
    ]
    if rows:
        blocks.append(_table("Ratios", rows))
    if results["errors"]:
        blocks.append(_table("Failed", [list(error) for error in results["errors"].items()]))
    return "\n\n".join(blocks)


def _spread(values: list[float]) -> Document:
    return {"median": statistics.median(values), "min": min(values), "max": max(values), "values": values}


def _machine() -> Document:
    model = re.search(r"^model name\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return {
        "cpu": model[1] if model else platform.machine(),
        "cpus": len(os.sched_getaffinity(0)),
        "kernel": platform.release(),
    }


def _basis(spread: Document) -> str:
    note = "" if spread["alike"] else ", in each of which the cache line's cost changed"
    return f"rounds: {len(spread['values'])}{note}"


def _scenario_table(title: str, runs: Document) -> str:
    shown = [figure for figure in COLUMNS if any(figure in figures for figures in runs.values())]
    rows = [["", *(COLUMNS[figure][0] for figure in shown)]]
    for name, figures in runs.items():
        rows.append([name, *(_cell(figures[f], COLUMNS[f][1]) if f in figures else "" for f in shown)])
    return _table(title, rows)


def _cell(spread: Document, divisor: float = 1) -> str:
    median, least, greatest = (_number(spread[key] / divisor) for key in ("median", "min", "max"))
    return median if least == greatest else f"{median} ({least}-{greatest})"


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _table(title: str, rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows)]
    lines = ("   ".join(cell.ljust(width) for cell, width in zip(row, widths)) for row in rows)
    return "\n".join([title, *(f"  {line}".rstrip() for line in lines)])
