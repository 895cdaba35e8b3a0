"""Under random kills and power cuts, no item of `tabq work` runs or lands twice, and none is lost.

TABQ_CHAOS_WORK_KILLS sets the length, with two items for each kill. TABQ_CHAOS_SEED fixes the order of the
items and the victims, but not the timing.
"""

import os
import random
import time
from collections import Counter

import pytest

from support.process import TIMEOUT_S

SEED = int(os.environ.get("TABQ_CHAOS_SEED", "1"))
KILLS = int(os.environ.get("TABQ_CHAOS_WORK_KILLS", "15"))
COMMANDS, JOBS = 2, 2
# Each is drawn once before any is drawn again.
VICTIMS = (
    ["worker", "git"] * 3
    + ["agent", "power cut"] * 2
    + ["check", "broker", "supervisor", "command", "segments"]
)
KINDS = (
    ["adds"] * 11
    + ["resolves a conflict", "resolves a conflict", "leaves a conflict"] * 2
    + ["fails its check", "fails", "changes nothing"]
)


def shuffled_again_and_again(choices, seed):
    order = random.Random(seed)
    while True:
        yield from order.sample(choices, len(choices))


class Night:
    """Stands for a person who restarts the workers, resumes the tab and retries some items."""

    def __init__(self, backlog):
        self.backlog = backlog
        self.choices = random.Random(SEED)
        self.commands = []
        self._kinds = shuffled_again_and_again(KINDS, SEED)

    def add(self):
        # A process that is left behind must be ended, whatever becomes of the worker.
        turn = self.choices.choice([":", ":", ":", "sleep 1000 > /dev/null 2>&1 &"])
        self.backlog.add(next(self._kinds), syncs=self.choices.random() < 0.5, turn=turn)

    def tend(self):
        """Returns the items."""
        self.commands = [work for work in self.commands if work.poll() is None]
        while len(self.commands) < COMMANDS:
            self.commands.append(self.backlog.start("--follow", "-j", JOBS))
        listing = self.backlog.tabq.json("ls")
        # The death of a git before the turn pauses the tab, as do five deaths of one worker.
        if listing["paused"]:
            self.backlog.tabq.run("resume")
        return listing["items"]

    def until_left(self, most, *states):
        """Waits until at most that many items have those states."""
        deadline = time.monotonic() + 4 * TIMEOUT_S
        while len(left := [item for item in self.tend() if item["state"] in states]) > most:
            assert time.monotonic() < deadline, f"these are stuck: {left}"
            # `tabq watch` would not tell that a command has ended.
            time.sleep(0.05)

    def retry_one(self):
        set_aside = [item for item in self.tend() if item["state"] == "parked"]
        # The ledger could not tell a dead worker's agent from that of the next attempt.
        running = {agent.item() for agent in self.backlog.processes.of("agent")}
        if set_aside and (item := self.choices.choice(set_aside[-4:]))["id"] not in running:
            self.backlog.retry(item)

    def strike(self, victim):
        """Waits for such a process to run, and kills it."""
        whole = victim in ("command", "segments", "power cut")
        for _ in range(10 * TIMEOUT_S):
            until = time.monotonic() + 0.1
            while time.monotonic() < until:
                found = self.backlog.processes.of("worker" if whole else victim)
                if found and whole:
                    return self.backlog.kill(victim, journal_committed=self.choices.random() < 0.5)
                if found and self.backlog.kill_one(self.choices.choice(found)):
                    return None
            if not any(item["state"] == "queued" for item in self.tend()):
                self.add()
        raise AssertionError(f"no {victim} ran")


@pytest.mark.timeout(120 + 10 * KILLS)
def test_kills_at_random_moments(backlog):
    started = time.monotonic()
    night, tally = Night(backlog), Counter()
    for kill, victim in zip(range(KILLS), shuffled_again_and_again(VICTIMS, SEED)):
        while len(backlog.kinds) < 2 * (kill + 1):
            night.add()
        night.until_left(4, "queued")
        # This picks the moment and waits for nothing.
        time.sleep(0.3 * night.choices.random() ** 2)
        night.strike(victim)
        tally[victim] += 1
        if night.choices.random() < 0.5:
            night.retry_one()
        if kill % 100 == 99:
            backlog.read_log()

    night.until_left(0, "queued", "active")
    for work in night.commands:
        work.terminate()
        work.wait(TIMEOUT_S)
    backlog.tabq.run("resume")
    backlog.work()
    before = Counter(backlog.audit().values())
    after = Counter(backlog.finish(timeout=TIMEOUT_S + 5 * KILLS).values())
    print(
        f"seed {SEED}: {KILLS} kills over {len(backlog.kinds)} items in {time.monotonic() - started:.0f} s\n"
        f"victims: {dict(tally.most_common())}\n"
        f"power cuts: {backlog.disks.name}\n"
        f"turns: {dict(Counter(run.turn for run in backlog.agent.runs()))}\n"
        f"outcomes: {dict(before.most_common())}\n"
        f"after a retry of each that was set aside: {dict(after.most_common())}",
    )
