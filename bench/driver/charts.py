"""Draws bar charts of a run's results."""

from __future__ import annotations

from pathlib import Path

import matplotlib.figure

from .report import Document

OURS, THEIRS, FLOOR = "#2563eb", "#94a3b8", "#e2e8f0"
FLOORS = {"spsc", "futex", "fdatasync"}  # Lower bounds for latency, and not real queues.

# Scenario, figure, the divisor that gives the title's unit, title.
PANELS = [
    ("poll", "p50_ns", 1e3, "Latency, polling, p50 µs (less is better)"),
    ("block", "p50_ns", 1e3, "Latency, blocking, p50 µs (less is better)"),
    ("stream", "messages_per_s", 1e6, "One to one, million/s (more is better)"),
    ("mpmc", "messages_per_s", 1e6, "Four to four, million/s (more is better)"),
    ("sync", "p50_ns", 1e3, "A synced push, p50 µs (less is better)"),
    ("sync16", "messages_per_s", 1e3, "Sixteen synced writers, thousand/s (more is better)"),
]


def draw(results: Document, path: Path) -> None:
    """Bars are medians, on a log scale where they span more than a factor of 30."""
    page = matplotlib.figure.Figure(figsize=(11, 7.5), layout="constrained")
    for axes, (scenario, figure, divisor, title) in zip(page.subplots(3, 2).flat, PANELS):
        bars = sorted(
            (figures[figure]["median"] / divisor, name.partition("/")[2])
            for name, figures in results["figures"].items()
            if name.startswith(f"{scenario}/")
        )
        if not bars:
            continue
        values, peers = zip(*bars)
        colours = [OURS if peer.startswith("tabq") else FLOOR if peer in FLOORS else THEIRS for peer in peers]
        labels = [f"{peer} (a floor)" if peer in FLOORS else peer for peer in peers]
        drawn = axes.barh(labels, values, color=colours, log=values[-1] > 30 * values[0])
        axes.bar_label(
            drawn, [f"{value:,.0f}" if value >= 100 else f"{value:.3g}" for value in values], padding=3
        )
        axes.set_title(title, loc="left", fontsize=11)
        axes.margins(x=0.15)
        axes.spines[["top", "right"]].set_visible(False)
    page.savefig(path, dpi=90, metadata={"Software": None})
