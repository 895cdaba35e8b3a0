"""After a kill while a commit is replaced, the branch has the old or the new one, and the item says which."""

import pytest

from support.process import TIMEOUT_S
from tools.runner.recovery.backlog import THOROUGH
from tools.runner.recovery.test_steps import Trap

DEATHS = ["worker", "power cut", "command"]
# Where the gate is, and whether the new commit is on the branch by then.
STEPS = {
    "reset": ("git after *read-tree*-u*", False),
    "turn": ("turn", False),
    "replay": ("git after *merge-tree*", False),
    "later check": ("check", False),
    "before the ref moves": ("git before *tabq:?revise*", False),
    "after the ref moves": ("git after *tabq:?revise*", True),
    "before the log": ("call after rename */1.record", True),
}


def stop_at(backlog, step, change="echo new >> a && touch -d @1 a && sync a ."):
    """Lands items 1 and 2, and revises the first. Returns the old commits, and the stopped `tabq work`."""
    tabq, trap = backlog.tabq, Trap(backlog, STEPS[step][0])
    tabq.add("echo old > a")
    tabq.add("touch b", "--check", trap.item_code.get("check", "true"))
    tabq.run("work", "--", "sh")
    tabq.run("revise", 1, f"{change}; {trap.item_code.get('turn', '')}")
    old = backlog.repo.commits()
    backlog.disks.sync()
    work = tabq.start("work", "--", "sh", env=trap.env)
    backlog.processes.awaited.add(work.pid)
    trap.gate.reached()
    return old, work


def entry(backlog):
    return next(each for each in backlog.tabq.json("review") if each["id"] == 1)


@pytest.mark.parametrize(
    ("step", "death"),
    [
        (step, death)
        for number, step in enumerate(STEPS)
        for death in (DEATHS if THOROUGH else [DEATHS[number % 3]])
    ],
)
def test_a_kill_at_a_step(backlog, step, death):
    old, work = stop_at(backlog, step)
    backlog.kill(death)
    work.wait(TIMEOUT_S)
    tabq, repo = backlog.tabq, backlog.repo
    seen = entry(backlog)
    assert [each for each in backlog.processes.all() if each.role != "broker"] == []
    assert (repo.landed(), seen["commit"]) == ([1, 2], repo.commits()[0].id)
    replaced = repo.commits() != old
    assert replaced == STEPS[step][1] or (death == "power cut" and not replaced)
    assert ("+new" in tabq.run("diff", 1).stdout) == (step != "reset")
    assert [turn["outcome"] for turn in tabq.json("log") if turn["id"] == 1] == ["ok"] * (1 + replaced)
    assert (seen["outcome"] == "ok" and not backlog.items()) == replaced
    if not replaced and step != "reset":
        assert seen["outcome"] == "exited"
        tabq.run("retry", 1, "--check-only")
    elif not replaced:
        tabq.run("retry", 1, status=None)
        tabq.run("work", "--", "sh")
    assert (repo.landed(), repo.show("a")) == ([1, 2], "old\nnew")


@pytest.mark.parametrize("verb", ["retry", "skip", "remove"])
def test_a_landing_counts_whatever_is_done_before_recovery(backlog, verb):
    _, work = stop_at(backlog, "after the ref moves")
    backlog.kill("command")
    work.wait(TIMEOUT_S)
    backlog.act(verb, 1)
    backlog.tabq.run("work", "--", "sh")
    commits = backlog.repo.commits()
    assert (backlog.repo.landed(), backlog.repo.show("a")) == ([1, 2], "old\nnew")
    assert [turn["commit"] for turn in backlog.tabq.json("log") if turn["id"] == 1][-1] == commits[0].id


@pytest.mark.parametrize("step", ["before the ref moves", "after the ref moves"])
def test_a_kill_while_the_commit_is_taken_out(backlog, step):
    _, work = stop_at(backlog, step, "rm a")
    backlog.kill("command")
    work.wait(TIMEOUT_S)
    expected = ("ok", [2]) if STEPS[step][1] else ("exited", [1, 2])
    assert (entry(backlog)["outcome"], backlog.repo.landed()) == expected
