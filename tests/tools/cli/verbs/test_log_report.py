"""log --report and --since."""

import pytest


@pytest.fixture
def clock(tabq):
    """A clock stopped at 08:00 UTC, which is 03:00 in the tests' time zone."""
    tabq.env["TZ"] = "EST5"
    return tabq.drive_clock()


@pytest.fixture
def three_turns(tabq, clock, agent):
    """Two finished turns of an hour each, and a third that has stopped."""
    tabq.run("set", "settle", "0s")
    tabq.run("set", "on_limit", "stop")
    turns = [
        (
            ["long text", "--label", "Port <b>the</b> *old_parser*"],
            ["done", "--detail", "All ```\ndone.\x1b[2J"],
        ),
        (["second", "--label", "second\nline"], ["error", "--detail", "no login"]),
        (["third", "--check", "echo `date`"], ["limit", "--detail", "resets at 5am"]),
    ]
    for index, (add, report) in enumerate(turns):
        id = tabq.add(*add)
        tabq.until_working(id)
        clock.advance(3600)
        agent.finish(id, *report)
        tabq.until_hold("stopped" if index else None)
        if index == 1:
            tabq.run("skip")


REPORT = r"""# Report for test

2 turns took 2h, from 2027-01-15 03:00:00 to 2027-01-15 05:00:00: 1 ok, 1 error.

**It needs you.** The queue still has 1 item. Item 3 is stopped: see the end of this report. FIX

## 1. Port \<b>the\</b> \*old_parser\*

- Outcome: ok
- Took: 1h, from 2027-01-15 03:00:00

Last words:

````
All ```
done.\x1b[2J
````

## 2. second (+1 line)

- Outcome: **error**
- Took: 1h, from 2027-01-15 04:00:00

What went wrong:

```
no login
```

## 3. third

- Outcome: **limit**
- Check: `` echo `date` `` did not run
- Stopped: since 2027-01-15 06:00:00

What went wrong:

```
resets at 5am
```
"""


@pytest.mark.usefixtures("three_turns")
def test_the_report_has_each_turn_and_what_is_stopped(tabq):
    assert tabq.run("log", "--report").stdout == REPORT.replace("FIX", tabq.json("why")["fix"])


@pytest.mark.usefixtures("three_turns")
def test_since_takes_a_duration_a_time_of_day_or_a_date(tabq):
    cases = {
        "90m": [2],
        "1m": [],
        "04:30": [2],
        "22:00": [1, 2],
        "2027-01-15": [1, 2],
        "2027-01-15T09:30:00Z": [2],
    }
    for since, ids in cases.items():
        assert [turn["id"] for turn in tabq.json("log", "--since", since)] == ids, since
    assert "No finished turns" in tabq.run("log", "--report", "--since", "1m").stdout
    assert '"yesterday" is not a time' in tabq.run("log", "--since", "yesterday", status=2).stderr


def test_the_report_has_what_the_runner_made_of_each_command(tabq, agent):
    passes = tabq.add("a", "--check", "true")
    tabq.add("b", "--if", "false")
    fails = tabq.add("c", "--check", "echo 2 tests failed; exit 1")
    agent.finish(passes, "done")
    agent.finish(fails, "done")
    tabq.until_hold("stopped")
    _, a, b, c = tabq.run("log", "--report").stdout.split("\n## ")
    assert "- Outcome: ok\n- Check: `true` passed\n" in a
    assert "- Outcome: **dropped**\n- Condition: `false` did not hold\n" in b
    assert "- Outcome: **check-failed**\n- Check: `echo 2 tests failed; exit 1` failed\n" in c
    assert "The check's output:\n\n```\n2 tests failed\n" in c
