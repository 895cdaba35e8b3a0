"""The verbs that steer a tab with an agent in it."""

from datetime import datetime

import pytest


def test_run_passes_the_command_line_on_and_exits_as_the_agent_does(tabq):
    script = 'echo "$TABQ_TAB" "$@" >seen; exit 7'
    for dashes in (["--"], []):
        tabq.run("run", "-t", "web", *dashes, "sh", "-c", script, "sh", "-t", "--help", "--", "x", status=7)
        assert (tabq.cwd / "seen").read_text() == "web -t --help -- x\n"


def test_a_run_that_is_refused_makes_no_tab(tabq):
    assert "nope" in tabq.run("run", "--profile", "nope", "--", "true", status=2).stderr
    assert "nosuch" in tabq.run("run", "--", "nosuch", status=2).stderr
    assert tabq.json("status") == []


def test_inspect_prints_one_word(tabq):
    header = '{"version": 2, "width": 80, "height": 24}'
    (tabq.cwd / "a.cast").write_text(f'{header}\n[0.1, "o", "no input box here"]\n')
    assert tabq.run("inspect", "--profile", "claude", "a.cast").stdout == "unknown\n"
    assert tabq.json("inspect", "--profile", "claude", "a.cast") == {"screen": "unknown"}


def test_a_finished_turn_is_logged(tabq, agent):
    done = tabq.run("add", "hello")
    assert done.stderr == ""
    id = int(done.stdout)
    agent.finish(id, "done")
    tabq.run("wait")
    [turn] = tabq.json("log")
    assert (turn["id"], turn["text"], turn["outcome"]) == (id, "hello", "ok")
    started, ended = (datetime.fromisoformat(turn[key]) for key in ("started_at", "ended_at"))
    assert started.tzinfo and started <= ended
    [line] = tabq.run("log").stdout.splitlines()
    assert line.split()[:2] == [str(id), "ok"]
    assert tabq.run("show", id).stdout == "hello"


def test_what_is_in_use_conflicts(tabq, agent):
    id = tabq.add("a")
    tabq.until_working(id)
    for args in (["edit", id, "b"], ["edit", id], ["rm", id], ["drop", "--force"], ["run", "--", "true"]):
        tabq.run(*args, status=4)
    tabq.run("clear")
    assert tabq.texts() == ["a"]


def test_a_stopped_item_waits_for_retry_or_skip(tabq, agent):
    tabq.run("retry", status=1)
    a, b = tabq.add("a"), tabq.add("b")
    agent.finish(a, "error")
    tabq.run("wait", status=1)
    why = tabq.json("why")
    assert why["hold"] == "stopped"
    assert "retry" in why["fix"]
    for verb in ("why", "ls", "status"):
        assert why["fix"] in tabq.run(verb).stdout
    assert [item["outcome"] for item in tabq.json("ls")["items"]] == ["error", None]

    tabq.run("retry")
    agent.finish(a, "limit", "--detail", "quota\x1b[2J")
    tabq.run("skip")
    agent.finish(b, "done")
    assert [(turn["id"], turn["outcome"]) for turn in tabq.json("log")] == [(a, "limit"), (b, "ok")]
    assert r"quota\x1b[2J" in tabq.run("log").stdout


def test_now_passes_the_pause_for_one_item(tabq, agent):
    tabq.run("pause")
    _, b = tabq.add("a"), tabq.add("b")
    tabq.run("now", b)
    agent.finish(b, "done")
    assert [item["text"] for item in tabq.until_hold("paused")["items"]] == ["a"]


@pytest.fixture
def clock(tabq):
    return tabq.drive_clock()


def test_joining_a_countdown_shows_what_is_left(tabq, clock, agent):
    tabq.run("set", "countdown", "12s")
    tabq.add("a")
    deadline = tabq.until_hold("countdown")["deadline"]
    clock.advance(8)
    assert tabq.json("ls")["deadline"] == deadline
    assert "countdown for 8s, 4s left" in tabq.run("why").stdout
