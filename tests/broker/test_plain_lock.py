"""Processes that take the lock by pthread calls alone, beside ones that use the fast path."""

import subprocess
import sys
from pathlib import Path

import pytest

from broker import deny, files

PLAIN = {"TABQ_PLAIN_LOCK": "1"}
FAST = {"TABQ_PLAIN_LOCK": ""}


def test_the_doctor_says_which_way_the_lock_is_taken(tabq):
    assert "lock: a free lock is taken by the fast path" in tabq.run("doctor").stdout
    assert "lock: every lock is taken by pthread calls" in tabq.run("doctor", env=PLAIN).stdout


def test_a_process_that_cannot_test_the_fields_takes_the_plain_path_by_itself(tabq):
    def sandboxed(*args):
        command = [sys.executable, Path(deny.__file__), "get_robust_list", *tabq.argv(*args)]
        done = subprocess.run(command, env=tabq.env, capture_output=True, text=True)
        if done.returncode == deny.UNAVAILABLE:
            pytest.skip("this system has no seccomp filters")
        assert done.returncode == 0, done.stderr
        return done.stdout

    assert "every lock is taken by pthread calls" in sandboxed("doctor")
    tabq.add("a")
    sandboxed("add", "b")
    assert tabq.texts() == ["a", "b"]


@pytest.mark.parametrize(
    ("holder_env", "waiter_env"),
    [(FAST, PLAIN), (PLAIN, FAST), (PLAIN, PLAIN)],
    ids=["plain waits for fast", "fast waits for plain", "plain waits for plain"],
)
def test_a_stopped_holder_is_not_robbed_and_a_dead_one_loses_nothing(tabq, attach, holder_env, waiter_env):
    tabq.env.update(holder_env)
    holder = attach()
    holder("push a")
    holder.stop_in_lock(files.segment(tabq))
    tabq.env.update(waiter_env)
    who = "another process" if waiter_env is PLAIN else f"process {holder.process.pid}"
    assert f"{who} holds its lock" in tabq.run("add", "refused", status=1).stderr
    holder.kill()
    tabq.add("b")
    assert tabq.texts() == ["a", "b"]
