"""Plays random steps on tabs of this instance, on its driven clock: simulate.py FIRST_SEED SEEDS STEPS

At a broken promise it prints the seed and the fewest of its steps that still break it, and exits 1.
"""

from __future__ import annotations

import collections
import json
import os
import sys
from pathlib import Path
from random import Random

import tabq

from model import agent, person, restarts  # noqa: F401
from model.promises import audit
from model.way_out import drain
from model.world import STEPS, BrokenPromise, World
from support.clock import Clock

# Each step has a seed of its own, so that leaving one out does not change the others' choices.
Plan = list[tuple[str, int]]

clock = Clock(Path(os.environ["TABQ_TEST_CLOCK"]))
seen: collections.Counter[str] = collections.Counter()


def plan_for(seed: int, steps: int) -> Plan:
    rng = Random(seed)
    weights = [rng.choice(choices) for _, choices in STEPS.values()]
    return [(name, rng.getrandbits(32)) for name in rng.choices(list(STEPS), weights, k=steps)]


def play(plan: Plan) -> tuple[str, list[str]] | None:
    """Returns the promise that was broken, and what had been done."""
    w = World("model", clock)
    try:
        for name, seed in plan:
            STEPS[name][0](w, Random(seed))
            audit(w)
            seen[w.status.hold or "ready"] += 1
        drain(w)
        seen.update(w.ended.values())
        seen.update(line.split()[2] for line in w.log if line.startswith("next -> "))
    except (BrokenPromise, tabq.Error) as broken:
        return str(broken), w.log
    finally:
        w.close()
        tabq.drop_tab(w.name, force=True)
    return None


def shorten(plan: Plan, broken: str) -> Plan:
    def kind(words: str) -> str:
        return "".join(letter for letter in words if letter.isalpha())[:24]

    for size in (64, 32, 16, 8, 4, 2, 1, 1):
        for start in reversed(range(0, len(plan), size)):
            shorter = plan[:start] + plan[start + size :]
            if (failure := play(shorter)) and kind(failure[0]) == kind(broken):
                plan = shorter
    return plan


def main(first_seed: int, seeds: int, steps: int) -> int:
    for seed in range(first_seed, first_seed + seeds):
        plan = plan_for(seed, steps)
        if failure := play(plan):
            print(f"seed {seed} breaks a promise: {failure[0]}", flush=True)
            broken, log = play(shorten(plan, failure[0])) or failure
            print(*log, f"BROKEN: {broken}", sep="\n")
            return 1
    print(json.dumps(seen))
    return 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
