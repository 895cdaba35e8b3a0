"""The broker's verbs, and that whatever the CLI reported is on disk."""

import os
import resource

import pytest

from support.process import kill_and_wait


def test_start_status_and_stop(tabq):
    assert tabq.json("broker", "status", status=1)["pid"] is None
    pid = tabq.json("broker", "start")["pid"]
    assert tabq.json("broker", "start")["pid"] == tabq.json("broker", "status")["pid"] == pid
    assert os.readlink(f"/proc/{pid}/exe") == str(tabq.program.with_name("tabqd"))
    tabq.add("a")
    tabq.run("broker", "stop")
    tabq.run("broker", "status", status=1)
    tabq.run("broker", "stop")
    assert tabq.texts() == ["a"]


def test_items_the_pause_and_the_log_outlive_everything(tabq, agent):
    agent.finish(tabq.add("finished"), "done")
    in_flight = tabq.add("in flight")
    tabq.until_working(in_flight)
    tabq.add("二\nlines", "--park")
    last = tabq.add("queued")
    tabq.run("pause")
    log = tabq.json("log")
    assert [turn["text"] for turn in log] == ["finished"]

    kill_and_wait(agent.runner.pid)
    tabq.kill_broker()
    tabq.delete_segments()

    listing = tabq.json("ls")
    assert listing["paused"]
    assert [(item["text"], item["state"], item["outcome"]) for item in listing["items"]] == [
        ("in flight", "stopped", "exited"),
        ("二\nlines", "parked", None),
        ("queued", "queued", None),
    ]
    assert tabq.json("log") == log
    assert tabq.add("new") > last


@pytest.mark.parametrize(
    "change",
    [
        "add c",
        "edit 1 c",
        "mv 2 1",
        "rm 1",
        "merge 1 2",
        "clear",
        "park 1",
        "now 2",
        "pop",
        "pause",
        "set spacing 9s",
    ],
)
def test_a_change_that_misses_the_disk_is_not_reported_as_done(tabq, change):
    tabq.add("a")
    tabq.add("b")
    # From here on, every write of the broker's fails.
    resource.prlimit(tabq.broker_pid(), resource.RLIMIT_FSIZE, (0, 0))
    done = tabq.run(*change.split(), status=1)
    assert "not on disk" in done.stderr
    assert done.stdout == ("a" if change == "pop" else "")
