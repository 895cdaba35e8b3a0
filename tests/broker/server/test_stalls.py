"""A stopped broker is named at once, and a disk that is only slow gets its time."""

import fcntl
import json
import os
import signal
import subprocess

import pytest

from broker import files
from support.instance import BUILD_DIR
from support.process import TIMEOUT_S, Lines

VERBS = [
    "add x",
    "ls",
    "why",
    "status",
    "pause",
    "pop",
    "drop --force",
    "watch",
    "wait",
    "up",
    "broker status",
]


def test_every_verb_names_a_stopped_broker_and_the_way_out(tabq, stop_broker):
    tabq.add("a")
    pid = stop_broker()
    output = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    for verb, process in [(verb, tabq.start(*verb.split(), **output)) for verb in VERBS]:
        said = process.communicate(timeout=TIMEOUT_S)[1]
        assert process.returncode == 1, verb
        assert f"the broker (pid {pid}) is stopped; continue it with `kill -CONT {pid}`" in said, verb


def test_a_request_that_was_given_up_is_not_carried_out_later(tabq, stop_broker):
    tabq.add("a")
    pid = stop_broker()
    for verb in (["drop", "--force"], ["broker", "stop"]):
        assert "is stopped" in tabq.run(*verb, status=1).stderr
    os.kill(pid, signal.SIGCONT)
    assert tabq.texts() == ["a"]
    assert tabq.broker_pid() == pid


def test_a_sync_that_meets_a_stopped_broker_holds_the_tab_until_it_goes_on(tabq, attach, stop_broker):
    until_hold = run_agent(tabq)
    client = attach()
    pid = stop_broker()
    client("push a")
    assert f"kill -CONT {pid}" in client("sync")
    assert f"kill -CONT {pid}" in until_hold("disk")["fix"]
    os.kill(pid, signal.SIGCONT)
    until_hold("paused")
    assert client("sync") == "ok"


def run_agent(tabq):
    """Starts an idle agent on a paused tab. Returns a wait for a hold that needs no broker."""
    tabq.run("set", "boot_grace", "0s")
    tabq.run("pause")
    tabq.start("run", "--profile", "generic", "--", "sh", "-c", "tabq report idle; exec cat")
    lines = Lines(tabq.start("watch", stdout=subprocess.PIPE).stdout)

    def until_hold(hold):
        while line := lines.next():
            if (listing := json.loads(line))["hold"] == hold:
                return listing
        raise AssertionError(f"the hold {hold} never came")

    until_hold("paused")
    return until_hold


@pytest.fixture
def disk_gate(tabq):
    """While this file is locked, no write to a journal returns."""
    with open(tabq.home / "gate", "w") as gate:
        tabq.preload(BUILD_DIR / "tests" / "libtraps.so")
        tabq.env["TRAP_DISK"] = gate.name
        yield gate


def test_a_hanging_disk_holds_the_tab_and_fails_no_verb(tabq, disk_gate):
    until_hold = run_agent(tabq)
    fcntl.flock(disk_gate, fcntl.LOCK_EX)
    waiting = [tabq.start("add", "-t", tab, "a", stdout=subprocess.DEVNULL) for tab in ("test", "new")]
    assert "the disk does not answer" in until_hold("disk")["reason"]
    assert [add.poll() for add in waiting] == [None, None]

    fcntl.flock(disk_gate, fcntl.LOCK_UN)
    assert [add.wait(TIMEOUT_S) for add in waiting] == [0, 0]
    until_hold("paused")
    files.reboot(tabq)
    assert tabq.texts() == tabq.texts("-t", "new") == ["a"]
