"""Only a preloaded test library can stop the clock."""

import time
from datetime import datetime

import pytest

from support.instance import BUILD_DIR


def due_in_an_hour(tabq):
    tabq.add("later", "--in", "1h")
    return datetime.fromisoformat(tabq.json("ls")["items"][0]["due_at"]).timestamp() - 3600


def test_the_variable_alone_does_not_stop_the_clock(tabq):
    tabq.drive_clock()
    del tabq.env["LD_PRELOAD"]
    before = int(time.time())
    assert before <= due_in_an_hour(tabq) <= time.time() + 1


def test_the_test_library_stops_the_clock(tabq):
    clock = tabq.drive_clock()
    assert due_in_an_hour(tabq) * 1000 == clock.utc_ms


@pytest.mark.parametrize("folder", ["bin", "lib"])
def test_nothing_that_is_installed_names_the_variable(folder):
    built = [path for path in (BUILD_DIR / folder).rglob("*") if path.is_file()]
    assert built
    assert [path.name for path in built if b"TABQ_TEST_CLOCK" in path.read_bytes()] == []
