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


@pytest.mark.parametrize("zone", ["America/New_York", "EST5", "EST5EDT,M3.2.0,M11.1.0"])
def test_a_time_with_no_zone_is_local_however_tz_is_written(tabq, start, zone):
    tabq.env["TZ"] = zone
    tabq.add("job")
    start(replies=["working", with_message("error", "You've hit your limit · resets 9am")])
    assert (
        tabq.until(lambda ls: (ls["follow_up_at"] or "") > "2027-01-15T08:30")["follow_up_at"]
        == "2027-01-15T14:01:00.000Z"
    )
