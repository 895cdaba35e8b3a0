"""Real runners around the scripted agent, on a clock that starts at 2027-01-15T08:00:00Z."""

import contextlib

import pytest

from support.commands import ControlledCommand


@pytest.fixture(autouse=True)
def clock(tabq):
    driven = tabq.drive_clock()
    tabq.env["TZ"] = "UTC"
    tabq.run("set", "settle", "0")
    return driven


@pytest.fixture
def steered(tmp_path):
    with contextlib.closing(ControlledCommand(tmp_path)) as command:
        yield command
