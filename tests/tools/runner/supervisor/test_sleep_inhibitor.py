"""The real systemd-inhibit, on a bus and a logind of the test's own."""

import sys
from pathlib import Path

import pytest

from support.bus import private_bus, serving
from support.work import finish, task, until_workers

TAKEN = "sleep|tabq|Working through tab test|block"


@pytest.fixture
def logind(tabq):
    with (
        private_bus(tabq) as address,
        serving(sys.executable, Path(__file__).with_name("logind.py"), address) as lines,
    ):
        tabq.env["DBUS_SYSTEM_BUS_ADDRESS"] = address
        yield lines


def test_it_is_held_only_while_there_is_work_and_never_outlives_a_kill(tabq, agent, work, logind):
    gate = agent.gate()
    command = work("--follow")
    until_workers(tabq, 1)
    assert logind.next(0) is None

    tabq.add(task("Slow", gate.wait))
    assert logind.next() == TAKEN
    gate.reached()
    assert logind.next(0) is None
    gate.release()
    assert logind.next() == "released"

    tabq.add(task("Tonight"), "--in", "5h")
    assert logind.next() == TAKEN
    command.kill()
    assert logind.next() == "released"
    assert "sleep" not in command.communicate()[1]


def test_with_no_logind_it_says_so_once_and_works(tabq, work):
    for _ in range(2):
        tabq.add(task("Look"))
    assert finish(work(), 0)[1].count("may sleep") == 1


def test_detach_says_so_before_it_returns(tabq, agent):
    tabq.add(task("Tonight"), "--in", "5h")
    assert "may sleep" in tabq.run("work", "--detach", "--", agent.path).stderr
    tabq.run("kill")
