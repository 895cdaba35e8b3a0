"""After a kill at any step of an attempt, its item is logged once, or set aside with its files.

Each test stops the attempt at a gate, so nothing depends on timing. Backlog.audit() checks the promises.
"""

import fcntl
import shutil

import pytest

from support.instance import BUILD_DIR
from support.process import TIMEOUT_S, eventually
from tools.runner.recovery.backlog import THOROUGH

TRAPS = str(BUILD_DIR / "tests" / "libtraps.so")
KILLS = ["worker", "command", "command and broker"]

# A step is where the gate is, the kind of item, and its outcome after a kill there.
STEPS = {
    "after the claim": ("call before mkdir */leases", "adds", "exited"),
    "reset": ("git after *read-tree*-u*", "adds", "exited"),
    "setup": ("setup", "adds", "exited"),
    "turn": ("turn", "adds", "exited"),
    "commit": ("git after *write-tree*", "adds", "exited"),
    "commit hook": ("hook pre-commit", "adds", "exited"),
    "after the commit": ("hook post-commit", "adds", "exited"),
    "check": ("check", "adds", "exited"),
    "mid-rebase": ("git after *merge-tree*", "rebases", "exited"),
    "check after the rebase": ("second-check", "rebases", "exited"),
    "conflict": ("git after *rebase*--onto*", "resolves a conflict", "exited"),
    "conflict turn": ("conflict", "resolves a conflict", "exited"),
    "publish": ("git before *unpack-objects*", "adds", "exited"),
    "before the ref moves": ("git before *tabq:?land*", "adds", "exited"),
    "with the ref locked": ("hook reference-transaction prepared", "adds", "exited"),
    "after the ref moves": ("git after *tabq:?land*", "adds", "ok"),
    "before the record": ("call before rename *.record", "adds", "ok"),
    "before the log": ("call after rename *.record", "adds", "ok"),
    "before the log, with no commit": ("call after rename *.record", "changes nothing", "ok"),
    "before the lease is cleared": ("call before empty */leases/*", "adds", "ok"),
    "after the lease is cleared": ("call after empty */leases/*", "adds", "ok"),
    "before the work is kept": ("git before *update-ref?refs/tabq/kept/*", "fails its check", "exited"),
    "after the work is kept": ("git after *update-ref?refs/tabq/kept/*", "fails its check", "exited"),
    "before it is set aside": ("call after rename *.record", "fails its check", "exited"),
    "after it is set aside": ("call before empty */leases/*", "fails its check", "check-failed"),
}
# The outcome if a power cut takes back a step that is not yet on disk. With no claim, the item simply runs.
UNSYNCED = {
    "after the claim": "ok",
    "reset": "ok",
    "setup": "ok",
    "after the ref moves": "exited",
    "before the log, with no commit": "exited",
}


class Trap:
    """Stops the first process that comes to `place`, if it has `env`."""

    def __init__(self, backlog, place):
        self.gate = backlog.agent.gate()
        folder = backlog.tabq.home / f"trap{id(self.gate)}"
        folder.mkdir()
        (folder / "armed").touch()
        code = f'if [ -n "$TRAPPED" ] && rm {folder}/armed 2> /dev/null; then {self.gate.wait}; fi'
        self.env, self.item_code = {"TRAPPED": "1"}, {}
        kind, name, pattern = [*place.split(" ", 2), "", ""][:3]
        if kind == "call":
            self.env |= {"LD_PRELOAD": TRAPS, "TRAP_CALL": f"{name} {pattern}", "TRAP_CODE": code}
        elif kind == "git":
            # It ignores the SIGTERM that a dying worker sends, and so becomes an orphan.
            git, code = f'{shutil.which("git")} "$@"', f"trap '' TERM; {code}"
            trapped = f"{code}; exec {git}" if name == "before" else f"{git}; status=$?; {code}; exit $status"
            (folder / "git").write_text(f'#!/bin/sh\ncase "$*" in {pattern}) {trapped} ;; esac\nexec {git}\n')
            (folder / "git").chmod(0o755)
            self.env["PATH"] = f"{folder}:{backlog.tabq.env['PATH']}"
        elif kind == "hook":
            # The branch is also made and moved before the turn.
            lands = f'[ "$1" = {pattern} ] && grep -q refs/heads/tabq/ && grep -q passed ~/ledger || exit 0\n'
            backlog.repo.hook(name, (lands if pattern else "") + code)
        elif kind == "setup":
            backlog.tabq.run("set", "setup", code)
        elif kind == "second-check":
            self.item_code = {"check": f"if [ -e item-2 ]; then {code}; fi"}
        else:
            self.item_code = {kind: code}
        backlog.disks.sync()


def stop_at(backlog, step, mid_turn=None):
    """Returns the item's id, its `tabq work`, and the gate at which that waits."""
    place, kind, _ = STEPS[step]
    trap = Trap(backlog, place)
    overtaken = kind in ("rebases", "resolves a conflict")
    kind = kind.replace("rebases", "adds")
    turn, code = backlog.agent.gate(), trap.item_code
    if overtaken or mid_turn:
        code["turn"] = f'[ -z "$TRAPPED" ] || {{ {turn.wait}; }}; {code.get("turn", "")}'
    id = backlog.add(kind, **code)
    work = backlog.start(env=trap.env)
    if overtaken or mid_turn:
        turn.reached()
    if overtaken:
        backlog.add(kind)
        backlog.tabq.run("work", "--", backlog.agent.path)
    if mid_turn:
        mid_turn()
    turn.release()
    trap.gate.reached()
    return id, work, trap.gate


def kill_and_recover(backlog, work, death):
    backlog.kill(death)
    work.wait(TIMEOUT_S)
    # A supervisor that lives must do it all by itself.
    if death != "worker":
        backlog.work()


@pytest.mark.parametrize(
    ("step", "death"),
    [
        (step, death)
        for number, step in enumerate(STEPS)
        for death in [*(KILLS if THOROUGH else [KILLS[number % len(KILLS)]]), "power cut"]
    ],
)
def test_a_kill_at_a_step(backlog, step, death):
    id, work, _ = stop_at(backlog, step)
    kill_and_recover(backlog, work, death)
    outcome = backlog.audit()[id]
    assert outcome == STEPS[step][2] or (death == "power cut" and outcome == UNSYNCED.get(step))
    if outcome != "ok":
        backlog.finish()


@pytest.mark.parametrize(
    "step",
    [
        "reset",
        "turn",
        "check",
        "conflict turn",
        "before the ref moves",
        "after the ref moves",
        "before the log",
        "before the work is kept",
    ],
)
def test_a_worker_carries_on_when_the_broker_loses_its_segments(backlog, step):
    id, work, gate = stop_at(backlog, step)
    backlog.kill("segments")
    # This has the tab rebuilt from a journal in which the item's worker is gone.
    backlog.tabq.run("ls")
    gate.release()
    fails = STEPS[step][1] == "fails its check"
    assert work.wait(TIMEOUT_S) == fails
    assert backlog.audit()[id] == ("check-failed" if fails else "ok")


@pytest.mark.parametrize(
    ("step", "outcome"),
    [("turn", "interrupted"), ("mid-rebase", "interrupted"), ("with the ref locked", "ok")],
)
def test_a_worker_winds_up_when_its_supervisor_is_killed(backlog, step, outcome):
    id, _, gate = stop_at(backlog, step)
    backlog.kill("supervisor")
    if outcome == "ok":
        gate.release()
    eventually(lambda: backlog.processes.all() == backlog.processes.of("broker"))
    assert backlog.audit()[id] == outcome
    backlog.finish()


@pytest.mark.parametrize("death", ["command", "power cut"])
@pytest.mark.parametrize(
    ("step", "place"),
    [
        ("turn", "git after *add?--all*"),
        ("turn", "git before *update-ref?refs/tabq/kept/*"),
        ("turn", "git after *update-ref?refs/tabq/kept/*"),
        ("turn", "call before empty */leases/*"),
        ("after the ref moves", "call after rename *.record"),
        ("after the ref moves", "call before empty */leases/*"),
    ],
)
def test_a_kill_during_recovery(backlog, step, place, death):
    id, _, _ = stop_at(backlog, step)
    backlog.kill("command")
    trap = Trap(backlog, place)
    work = backlog.start(env=trap.env)
    trap.gate.reached()
    kill_and_recover(backlog, work, death)
    assert backlog.audit()[id] == STEPS[step][2]


@pytest.fixture
def journal_gate(backlog):
    """Nothing reaches the journal while this file is locked."""
    with open(backlog.tabq.home / "journal-gate", "w") as gate:
        backlog.tabq.kill_broker()
        backlog.tabq.run("ls", env={"LD_PRELOAD": TRAPS, "TRAP_DISK": gate.name})
        yield gate


def test_no_agent_starts_until_its_claim_is_on_disk(backlog, journal_gate):
    id, work, gate = stop_at(backlog, "setup")
    fcntl.flock(journal_gate, fcntl.LOCK_EX)
    gate.release()
    # The broker reports a write that hangs, and by then an agent would long have run.
    backlog.tabq.until(lambda ls: ls["hold"] == "disk" or not ls["items"])
    assert backlog.agent.runs() == []
    kill_and_recover(backlog, work, "power cut")
    assert backlog.finish() == {id: "ok"}


@pytest.mark.parametrize("kind", ["adds", "changes nothing", "fails its check"])
def test_a_power_cut_takes_back_an_outcome(backlog, journal_gate, kind):
    gate = backlog.agent.gate()
    id = backlog.add(kind, turn=gate.wait)
    work = backlog.start()
    gate.reached()
    fcntl.flock(journal_gate, fcntl.LOCK_EX)
    gate.release()
    backlog.tabq.until(lambda ls: all(item["state"] == "parked" for item in ls["items"]))
    kill_and_recover(backlog, work, "power cut")
    assert backlog.audit() == {id: "exited" if kind == "fails its check" else "ok"}


def test_an_item_that_an_orphaned_git_lands_is_logged(backlog):
    id, _, gate = stop_at(backlog, "before the ref moves")
    backlog.kill("command")
    assert backlog.items()[id]["outcome"] == "exited"
    gate.release()
    eventually(lambda: backlog.repo.landed() == [id])
    backlog.work()
    assert backlog.audit() == {id: "ok"}


def test_what_an_orphaned_agent_writes_is_kept_and_it_is_ended(backlog):
    gate = backlog.agent.gate()
    id = backlog.add("adds", turn=f"{gate.wait}; echo late > late; setsid env -i sleep 1000 & {gate.wait}")
    backlog.start()
    gate.reached()
    backlog.kill("command")
    gate.release()
    gate.reached()
    assert "+late" in backlog.tabq.run("diff", id).stdout
    assert backlog.audit() == {id: "exited"}


@pytest.mark.parametrize(
    "step", ["turn", "before the ref moves", "with the ref locked", "after the ref moves", "before the log"]
)
@pytest.mark.parametrize("worker", ["new", "idle"])
def test_a_retry_before_any_recovery(backlog, step, worker):
    others = []

    def start_an_idle_worker():
        others.append(backlog.start("--follow"))
        backlog.tabq.until(lambda ls: len(ls["workers"]) == 2)

    id, first, _ = stop_at(backlog, step, mid_turn=start_an_idle_worker if worker == "idle" else None)
    busy = [each["pid"] for each in backlog.tabq.json("ls")["workers"] if each["item"]]
    doomed = [each for each in backlog.processes.all() if each.pid in (first.pid, *busy)]
    backlog.ledger.note(0, "killed", "command")
    backlog.processes.kill([each for each in doomed if backlog.processes.stop(each)])
    backlog.act("retry", id)
    # An idle worker takes the item at once, while a new `tabq work` recovers before it starts any.
    work = others[0] if others else backlog.start("--follow")
    backlog.tabq.until(lambda ls: not ls["items"] and ls["workers"])
    work.terminate()
    work.wait(TIMEOUT_S)
    assert backlog.audit() == {id: "ok"}
    assert len(backlog.agent.runs(id)) == (1 if STEPS[step][2] == "ok" else 2)


@pytest.mark.parametrize("verb", ["remove", "skip"])
@pytest.mark.parametrize("step", ["turn", "after the ref moves"])
def test_work_outlives_an_item_that_is_removed_before_recovery(backlog, step, verb):
    id, _, _ = stop_at(backlog, step)
    backlog.kill("command")
    backlog.act(verb, id)
    # This one takes over the workspace.
    other = backlog.add("adds")
    backlog.work()
    assert backlog.audit() == {other: "ok"}
    assert f"item-{id}" in backlog.tabq.run("diff", id).stdout
    if STEPS[step][2] == "ok":
        assert [turn["outcome"] for turn in backlog.tabq.json("log") if turn["id"] == id][-1] == "ok"
        assert {entry["id"]: entry["outcome"] for entry in backlog.tabq.json("review")}[id] == "ok"
