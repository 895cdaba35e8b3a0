"""The comparisons that judge tabq: one benchmark's figure divided by another's, from the same round."""

from __future__ import annotations

from dataclasses import dataclass

from .executor import Figures

Round = dict[str, Figures]

# Two runs are "alike" if the time to move a cache line between CPUs varied by at most this factor.
ALIKE_FACTOR = 1.5


@dataclass(frozen=True)
class Ratio:
    name: str
    figure: str
    top: str
    bottom: str
    at_least: float | None = None
    at_most: float | None = None

    def verdict(self, value: float) -> str:
        """Says whether `value` meets the target, or nothing if there is none."""
        if self.at_least is not None:
            return f"{'meets' if value >= self.at_least else 'misses'} ≥ {self.at_least}"
        if self.at_most is not None:
            return f"{'meets' if value <= self.at_most else 'misses'} ≤ {self.at_most}"
        return ""

    def values(self, rounds: list[Round]) -> tuple[list[float], bool]:
        """Returns (ratios, True) for the rounds with alike runs, or with none, (ratios of all, False)."""
        pairs = [(one[self.top], one[self.bottom]) for one in rounds if {self.top, self.bottom} <= set(one)]
        alike = [pair for pair in pairs if _alike(pair)]
        return [top[self.figure] / bottom[self.figure] for top, bottom in alike or pairs], bool(alike)


RING_RATIOS = (  # Those of the C++ queue alone, which --quick runs.
    Ratio("poll_vs_iceoryx", "p50_ns", "poll/iceoryx", "poll/tabq-always"),
    Ratio("poll_over_floor", "p50_ns", "poll/tabq-always", "poll/spsc"),
    Ratio("paced_over_poll", "p50_ns", "paced/tabq-always", "poll/tabq-always"),
    Ratio("block_over_futex", "p50_ns", "block/tabq-adaptive", "block/futex"),
    Ratio("block_never_over_futex", "p50_ns", "block/tabq-never", "block/futex"),
    Ratio("one_core_over_boost", "p50_ns", "one_core/tabq-adaptive", "one_core/boost"),
    Ratio("stream_vs_boost", "messages_per_s", "stream/tabq-adaptive", "stream/boost"),
    Ratio("batch_vs_boost", "messages_per_s", "batch/tabq-adaptive", "stream/boost"),
    Ratio("mpmc_vs_boost", "messages_per_s", "mpmc/tabq-adaptive", "mpmc/boost"),
    Ratio("big_over_small", "p50_ns", "lend_1048576/tabq-always", "lend_4096/tabq-always"),
    Ratio("sync_over_fdatasync", "p50_ns", "sync/tabq", "sync/fdatasync"),
    Ratio("sync16_vs_redis", "messages_per_s", "sync16/tabq", "sync16/redis"),
    Ratio("deep_over_shallow", "p50_ns", "depth/900000", "depth/10"),
)

RATIOS = (
    *RING_RATIOS,
    Ratio("poll_over_aeron", "p50_ns", "poll/tabq-c", "poll/aeron", at_most=1.3),
    Ratio("poll_over_iceoryx2", "p50_ns", "poll/tabq-c", "poll/iceoryx2", at_most=0.5),
    Ratio("stream_vs_aeron", "messages_per_s", "stream_poll/tabq-c", "stream_poll/aeron", at_least=0.8),
    Ratio("stream_vs_iceoryx2", "messages_per_s", "stream_poll/tabq-c", "stream_poll/iceoryx2", at_least=4),
    Ratio(
        "claim_vs_iceoryx2", "messages_per_s", "stream_poll/tabq-c-claim", "stream_poll/iceoryx2", at_least=2
    ),
    Ratio("sustained_deep_vs_shallow", "messages_per_s", "sustained/900000", "sustained/10", at_least=0.25),
    Ratio("next_many_over_few", "p50_ns", "next/100000", "next/10"),
    Ratio("import_100k_over_10k", "time_ms", "import/100000", "import/10000"),
    Ratio("python_vs_redis", "p50_ns", "python/redis", "python/tabq"),
    Ratio("python_peek_big_over_small", "p50_ns", "python/peek-1048576", "python/peek-256"),
    Ratio("node_vs_redis", "p50_ns", "node/redis", "node/tabq"),
    Ratio("node_peek_big_over_small", "p50_ns", "node/peek-1048576", "node/peek-256"),
    Ratio("jobs_vs_rq", "jobs_per_s", "jobs_python/tabq", "jobs_python/rq", at_least=20),
    Ratio("jobs_vs_rq_simple", "jobs_per_s", "jobs_python/tabq", "jobs_python/rq-simple", at_least=20),
    Ratio("jobs_vs_bullmq", "jobs_per_s", "jobs_node/tabq", "jobs_node/bullmq-100", at_least=10),
    Ratio("jobs_vs_bullmq_10", "jobs_per_s", "jobs_node/tabq", "jobs_node/bullmq-10", at_least=10),
    Ratio("jobs_vs_bullmq_1", "jobs_per_s", "jobs_node/tabq", "jobs_node/bullmq-1", at_least=10),
    *(
        Ratio(f"{kind}_deep_over_shallow", "p50_ns", f"{kind}/1000000", f"{kind}/100", at_most=2)
        for kind in ("claim_delayed", "claim_five_priorities", "claim_distinct_priorities")
    ),
    Ratio("bulk_vs_tmux", "megabytes_per_s", "bulk/tabq", "bulk/tmux"),
    Ratio("work_over_same_git", "time_ms", "work_item/tabq", "work_item/same-git"),
    Ratio("work_over_plain_git", "time_ms", "work_item/tabq", "work_item/plain-git"),
    Ratio("work_16_vs_1", "time_ms", "work_jobs/1", "work_jobs/16"),
    Ratio("hub_8_vs_1", "time_ms", "hub_hosts/1", "hub_hosts/8"),
    Ratio("hub_take_100000_over_100", "time_ms", "hub_take/100000", "hub_take/100"),
)


def schedule(names: list[str], round_number: int) -> list[str]:
    """Orders a round so that compared benchmarks run close together. Every other round runs backwards."""
    sides = [name for ratio in RATIOS for name in (ratio.top, ratio.bottom) if name in names]
    order = list(dict.fromkeys(sides + names))
    return order[::-1] if round_number % 2 else order


def _alike(runs: tuple[Figures, Figures]) -> bool:
    costs = [value for run in runs for name, value in run.items() if name.startswith("line_")]
    return not costs or max(costs) <= ALIKE_FACTOR * min(costs)
