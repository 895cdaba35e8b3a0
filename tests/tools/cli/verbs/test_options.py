"""The options of add, and how lists show them."""

from datetime import datetime, timedelta

import pytest


def item(tabq, id, *options):
    return tabq.json("show", id, *options)


def test_options_become_attributes(tabq):
    flags = ["--fresh", "--as-file", "--raw"]
    values = ["--if", "test -s inbox", "--check", "make test", "--repair", "02", "--label", "Parser"]
    id = tabq.add("port the parser", *flags, *values, "--meta", "url=a=b", "--meta", "n=")
    assert item(tabq, id)["attributes"] == {
        "fresh": "",
        "as_file": "",
        "raw": "",
        "if": "test -s inbox",
        "check": "make test",
        "repair": "2",
        "label": "Parser",
        "meta.url": "a=b",
        "meta.n": "",
    }
    assert "Parser (if, fresh, check, repair 2, as-file, raw)" in tabq.run("ls").stdout
    assert tabq.run("show", id).stdout == "port the parser"


def test_due_times_are_utc_in_json_and_local_in_lists(tabq):
    clock = tabq.drive_clock()
    tabq.env["TZ"] = "EST5"
    for option, value in [("--at", "23:30"), ("--at", "02:00"), ("--in", "90s")]:
        tabq.add("x", option, value)
    due = [each["due_at"] for each in tabq.json("ls")["items"]]
    assert due == ["2027-01-16T04:30:00.000Z", "2027-01-16T07:00:00.000Z", "2027-01-15T08:01:30.000Z"]
    listing = tabq.run("ls").stdout
    assert all(f"(due {time})" in listing for time in ("23:30", "2027-01-16 02:00", "03:01:30"))
    clock.advance(90)
    assert tabq.run("pop").stdout == "x"
    tabq.run("pop", status=3)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--repair", "2"], "--repair needs --check"),
        (["--check", "true", "--repair", "many"], '"many"'),
        (["--at", "23:30", "--in", "1h"], "not both"),
        (["--at", "25:00"], '"25:00" is not a time'),
        (["--in", "5"], '"5" is not a duration'),
        (["--check", ""], "--check is empty"),
        (["--label", "\x1b[2J"], "control character"),
        (["--meta", "colour"], "KEY=VALUE"),
        (["--after", "web:last"], '"last" is not an item id'),
        (["--after", "web:1"], '"web"'),
        (["--after", "1"], "no items yet"),
        (["--meta", "k" * 300 + "=v"], "255"),
    ],
)
def test_what_can_never_work_is_refused_and_makes_no_tab(tabq, options, cause):
    assert cause in tabq.run("add", *options, "x", status=2).stderr
    assert tabq.json("status") == []


def test_after_names_an_item_that_may_yet_end_ok(tabq, agent):
    good, bad = tabq.add("good"), tabq.add("bad")
    waiting = tabq.add("review", "-t", "review", "--after", f"TEST:{bad}")
    assert item(tabq, waiting, "-t", "review")["attributes"] == {"after": f"test:{bad}"}
    agent.finish(good, "done")
    agent.finish(bad, "error")
    tabq.until_hold("stopped")
    tabq.run("skip")
    tabq.run("pause")

    assert "after_met" in item(tabq, tabq.add("x", "--after", good))["attributes"]
    assert "ended as error" in tabq.run("add", "--after", bad, "x", status=2).stderr
    assert "no item 99" in tabq.run("add", "--after", 99, "x", status=2).stderr


def test_a_follow_up_shows_in_watch_and_in_local_time(tabq, agent):
    tabq.run("set", "on_limit", "wait")
    agent.finish(tabq.add("x"), "limit")
    status = tabq.until(lambda ls: ls["follow_up_at"])
    assert (status["hold"], status["needs_person"], status["checking"]) == ("stopped", False, False)
    local = datetime.fromisoformat(status["follow_up_at"]) - timedelta(hours=5)
    assert f"{local:%H:%M}" in tabq.run("ls", env={"TZ": "EST5"}).stdout


def test_every_adds_lists_and_removes_repeats(tabq):
    tabq.drive_clock()
    tabq.env["TZ"] = "UTC"
    assert tabq.run("every", "30m", "look", "at CI").stdout == "1\n"
    assert tabq.run("every", "2h", "--compact").stdout == "2\n"
    rows = [line.split(None, 3) for line in tabq.run("every", "ls").stdout.splitlines()]
    assert rows == [["1", "30m", "08:30", "look at CI"], ["2", "2h", "10:00", "(compact)"]]
    tabq.run("every", "rm", 1)
    assert "no repeat 1" in tabq.run("every", "rm", 1, status=1).stderr
    tabq.kill_broker()
    tabq.delete_segments()
    assert tabq.json("every", "ls") == [
        {
            "id": 2,
            "period_ms": 7_200_000,
            "text": None,
            "compact": True,
            "next_at": "2027-01-15T10:00:00.000Z",
        }
    ]


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["2h"], "a text or --compact"),
        (["2h", "--compact", "x"], "not both"),
        (["--compact"], "needs a period"),
        (["often", "x"], '"often" is not a duration'),
        (["10ms", "x"], "under the limit of 1s"),
        (["rm"], "one id"),
    ],
)
def test_a_bad_repeat_makes_no_tab(tabq, args, cause):
    assert cause in tabq.run("every", *args, status=2).stderr
    assert tabq.json("status") == []
