"""Reset times that depend on the system's zone files. reset_time_test.cpp has the other forms."""

import shutil

import pytest

from support.agent_control import with_message


@pytest.mark.parametrize(
    ("resets", "time"),
    [("3:20am (Asia/Calcutta)", "2027-01-15T21:51:00.000Z"), ("Mon 12:00am", "2027-01-18T00:01:00.000Z")],
)
def test_a_zones_old_name_and_a_weekday_are_read(tabq, start, resets, time):
    zones = tabq.home / "zoneinfo"
    (zones / "Asia").mkdir(parents=True)
    shutil.copy("/usr/share/zoneinfo/Asia/Kolkata", zones / "Asia")
    tabq.env["TZDIR"] = str(zones)
    tabq.run("set", "on_limit", "wait")
    tabq.add("job")
    start(replies=["working", with_message("error", f"You've hit your weekly limit · resets {resets}")])
    tabq.until(lambda ls: ls["follow_up_at"] == time)
