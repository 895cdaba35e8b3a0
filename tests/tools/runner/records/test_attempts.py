"""`tabq log --attempts`: who had which item when, whatever becomes of the workers, the disk or the clock."""

import shutil
import signal
from datetime import datetime

import pytest

from support.process import eventually, kill_and_wait
from support.work import CLAUDE, task, until_workers


def attempts(tabq):
    return tabq.json("log", "--attempts")


def fields(tabq, *names):
    return [tuple(each[name] for name in names) for each in attempts(tabq)]


def seconds(span):
    start, end = (datetime.fromisoformat(span[name]) for name in ("started_at", "ended_at"))
    return (end - start).total_seconds()


def folder(tabq):
    return next(tabq.state_dir.glob("work/*")) / "attempts"


def in_place(tabq, *scripts, status=0):
    ids = [tabq.add(script) for script in scripts]
    tabq.run("work", "--in-place", "--", "sh", status=status)
    return ids


def test_every_attempt_counts_and_each_worker_has_a_row(tabq, work_agent):
    gate = work_agent.gate()
    first = tabq.add(task("Fail\tonce", f"{gate.wait}; [ $RUN = 2 ]"))
    second = tabq.add(task("Pass", gate.wait), "--label", "é" * 100)
    assert attempts(tabq) == []
    work = tabq.start("work", "--in-place", "-j", 2, "--", work_agent.path)
    gate.reached(), gate.reached()
    assert sorted(fields(tabq, "row", "agent", "ended_at", "outcome")) == [
        (row, "agent", None, None) for row in (0, 1)
    ]
    assert tabq.run("log", "--attempts").stdout.count("running") == 2
    gate.release(3)
    assert work.wait(30) == 1
    tabq.run("retry", first)
    tabq.run("work", "--in-place", "--", work_agent.path)
    *both, retried = fields(tabq, "item", "title", "outcome")
    assert sorted(both) == [(first, "Fail\\tonce", "error"), (second, "é" * 60 + "…", "ok")]
    assert (retried, attempts(tabq)[-1]["row"]) == ((first, "Fail\\tonce", "ok"), 0)


def test_waits_have_their_kind_and_length(tabq):
    clock = tabq.drive_clock()
    id = tabq.add(
        "exec = lambda *_: next(steps)()\n"
        "steps = iter([lambda: api_error('server_error', 500, 'Overloaded'), lambda: say('Done.')])\n"
        "tool('Bash', {'command': 'rm x'}, permission='ask')\n"
        "api_error('rate_limit', 429, 'Try again in 1 hour')"
    )
    work = tabq.start("work", "--in-place", *CLAUDE)
    for activity, kind, length in (
        ("asking", "answer", 90),
        ("limited", "limit", 3700),
        ("waiting", "other", 5),
    ):
        tabq.until(lambda ls, wanted=activity: [each["activity"] for each in ls["workers"]] == [wanted])
        eventually(lambda kind=kind: [each["kind"] for each in attempts(tabq)[0]["waits"]][-1:] == [kind])
        assert attempts(tabq)[0]["waits"][-1]["ended_at"] is None
        clock.advance(length)
        if kind == "answer":
            tabq.run("answer", id, "allow")
    assert work.wait(30) == 0
    [attempt] = attempts(tabq)
    assert [seconds(each) for each in [*attempt["waits"], attempt]] == [90, 3700, 5, 3795]
    assert "(waits: limit 1h" in tabq.run("log", "--attempts").stdout


def test_an_item_that_is_queued_again_has_no_outcome(tabq):
    tabq.run("set", "setup", "false")
    in_place(tabq, "true", status=1)
    [attempt] = attempts(tabq)
    assert attempt["ended_at"] and attempt["outcome"] is None
    assert "requeued" in tabq.run("log", "--attempts").stdout


def test_a_killed_attempt_ends_when_it_was_last_seen(tabq, work_agent):
    clock = tabq.drive_clock()
    gate = work_agent.gate()
    killed = tabq.add(gate.wait)
    work = tabq.start("work", "--in-place", "--", "sh")
    gate.reached()
    row = folder(tabq) / "0"
    before = row.read_bytes()
    clock.advance(600)
    eventually(lambda: row.read_bytes() != before)
    [worker] = until_workers(tabq, 1)
    work.send_signal(signal.SIGSTOP)  # Suspended, it cannot end the worker in good order.
    kill_and_wait(worker)
    work.kill()
    clock.advance(3 * 3600)
    [attempt] = attempts(tabq)
    assert (attempt["outcome"], seconds(attempt)) == ("exited", 600)
    [later] = in_place(tabq, "true")
    assert attempts(tabq)[0] == attempt
    assert fields(tabq, "item", "row") == [(killed, 0), (later, 0)]


def test_a_clock_that_is_set_back_makes_no_overlap_and_keeps_lengths(tabq, work_agent):
    clock = tabq.drive_clock()
    gate = work_agent.gate()
    ids = [tabq.add(gate.wait) for _ in range(3)]
    work = tabq.start("work", "--in-place", "--", "sh")
    for step_ms in (0, 3_600_000, 0):
        gate.reached()
        clock.utc_ms -= step_ms
        clock.advance(60)
        gate.release()
    assert work.wait(30) == 0
    found = attempts(tabq)
    assert [(each["item"], seconds(each)) for each in found] == [(id, 60) for id in ids]
    assert [each["ended_at"] for each in found[:-1]] == [each["started_at"] for each in found[1:]]


@pytest.mark.parametrize("by", ["accept", "git"])
def test_the_last_night_shows_until_another_begins(tabq, repo, by):
    nights = []
    for name in "ab":
        nights.append(tabq.add(f"touch {name}"))
        tabq.run("work", "--", "sh")
        assert fields(tabq, "item") == [(nights[-1],)]
        if by == "accept":
            tabq.run("accept")
        else:
            repo.git("merge", "--quiet", "tabq/test")
        assert fields(tabq, "item")[-1] == (nights[-1],)
    if by == "accept":
        assert fields(tabq, "item") == [(nights[-1],)]


def test_a_torn_line_loses_only_itself_and_the_log_is_bounded(tabq):
    first, _ = in_place(tabq, "true", "true")
    log = folder(tabq) / "log"
    log.write_bytes(log.read_bytes()[:-3])
    [third] = in_place(tabq, "true")
    assert fields(tabq, "item") == [(first,), (third,)]
    later = []
    for _ in range(2):
        with open(log, "ab") as file:
            file.write(b"\0" * (512 << 10))
        later += in_place(tabq, "true", "true")
    assert fields(tabq, "item") == [(id,) for id in later[1:]]
    assert sorted(path.name for path in folder(tabq).iterdir()) == ["0", "log", "log.1"]


def test_a_log_that_cannot_be_written_ends_no_turn(tabq):
    in_place(tabq, "true")
    (folder(tabq) / "log").unlink()
    (folder(tabq) / "log").mkdir()
    [kept] = in_place(tabq, "true")
    assert fields(tabq, "item", "outcome") == [(kept, "ok")]
    shutil.rmtree(folder(tabq))
    folder(tabq).touch()
    in_place(tabq, "true")
    assert attempts(tabq) == []


def test_a_new_tab_of_the_same_name_starts_with_none(tabq):
    in_place(tabq, "true")
    tabq.run("drop", "-t", "test")
    tabq.add("true")
    assert attempts(tabq) == []
