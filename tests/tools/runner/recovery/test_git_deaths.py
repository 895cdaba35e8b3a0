"""Whichever git of an attempt or of its recovery is killed, its silence is never taken for an answer."""

import itertools
import shutil

import pytest

from support.process import TIMEOUT_S
from tools.runner.recovery.backlog import THOROUGH

# The wrapper counts down the calls made for an item, but for those of the agent and the check.
WRAPPER = """#!/bin/sh
[ "$1" = -C ] && [ -n "$TABQ_WORKER" ] || exec {git} "$@"
read -r left < ~/calls-left
echo $((left - 1)) > ~/calls-left
[ "$left" = 0 ] || exec {git} "$@"
{first}
kill -KILL $$
"""


def run_through_a_conflict(backlog, gate, env):
    id = backlog.add("resolves a conflict", turn=f'[ -z "$GATED" ] || {{ {gate.wait}; }}')
    work = backlog.start(env={**env, "GATED": "1"})
    # The death of a git before the turn pauses the tab.
    now = backlog.tabq.until(
        lambda ls: ls["paused"] or "working" in [each["activity"] for each in ls["workers"]]
    )
    if not now["paused"]:
        gate.reached()
        backlog.add("resolves a conflict")
        backlog.tabq.run("work", "--", backlog.agent.path)
        gate.release()
    work.wait(TIMEOUT_S)
    return id


def run_and_fail(backlog, gate, env):
    id = backlog.add("fails its check")
    backlog.start(env=env).wait(TIMEOUT_S)
    return id


def recover(backlog, gate, env):
    id = backlog.add("adds", turn=f'[ -z "$GATED" ] || {{ {gate.wait}; }}')
    backlog.start(env={"GATED": "1"})
    gate.reached()
    backlog.kill("command")
    backlog.start(env=env).wait(TIMEOUT_S)
    return id


@pytest.mark.timeout(600)
@pytest.mark.parametrize("moment", ["before its work", "after its work"] if THOROUGH else ["after its work"])
@pytest.mark.parametrize("scenario", [run_through_a_conflict, run_and_fail, recover])
def test_each_git_is_killed_in_turn(backlog, scenario, moment):
    home, git = backlog.tabq.home, shutil.which("git")
    (home / "git").write_text(
        WRAPPER.format(git=git, first=f'{git} "$@" > /dev/null' if "after" in moment else "")
    )
    (home / "git").chmod(0o755)
    gate = backlog.agent.gate()
    for call in itertools.count(0, 1 if THOROUGH else 7):
        (home / "calls-left").write_text(f"{call}\n")
        id = scenario(backlog, gate, {"PATH": f"{home}:{backlog.tabq.env['PATH']}"})
        if int((home / "calls-left").read_text()) >= 0:
            break
        backlog.ledger.note(id, "killed", "git")
        backlog.tabq.run("resume")
        backlog.work()
    assert call > 0
    backlog.audit()
    backlog.finish(timeout=300)
