"""What is particular to Claude Code under `tabq work`: its login, subscription and background work."""

import json
import time

import pytest

from agents import subscription
from agents.work.driven import ASKED, CLAUDE, WORK_S


@pytest.mark.parametrize(
    ("text", "flags", "reason"),
    [
        ("ERR401", [], "Invalid API key"),
        ("NOCREDIT", [], "Credit balance is too low"),
        ("hello", ["--settings", json.dumps({"env": {"ANTHROPIC_API_KEY": ""}})], "Not logged in"),
        ("hello", ["--no-such-flag"], "unknown option '--no-such-flag'"),
    ],
)
def test_an_agent_that_cannot_run_pauses_the_tab(project, repo, text, flags, reason):
    ids = [project.add(text), project.add("WRITE<a.txt=good>")]
    done = project.run("work", "--", *CLAUDE, *flags, status=1, timeout=WORK_S)
    assert reason in done.stdout + done.stderr
    assert reason in project.run("why", status=None).stdout
    ls = project.json("ls")
    assert ls["paused"]
    assert [(item["id"], item["state"]) for item in ls["items"]] == [(id, "queued") for id in ids]
    assert project.json("log") == []


def test_a_subscriptions_limit_holds_the_worker_until_it_resets(project, repo):
    reset = (int(time.time()) // 60 + 120) * 60
    with subscription.serving(reset) as model:
        subscription.log_in(project.home, model)
        project.add("QUOTA")
        project.start("work", "--", *CLAUDE)
        ls = project.until(lambda ls: [w["activity"] for w in ls["workers"]] == ["limited"], timeout=WORK_S)
    assert ls["workers"][0]["until"].startswith(time.strftime("%Y-%m-%dT%H:%M", time.gmtime(reset + 60)))


def test_background_work_is_part_of_the_turn(project, repo):
    """Claude Code starts a turn of its own when a subagent or a command ends, but a server never ends."""
    ids = [
        project.add("SUBAGENT THEN WRITE<subagent.txt=good>"),
        project.add("BGJOB THEN WRITE<command.txt=good>"),
        project.add("WRITE<server.txt=good> SERVER"),
    ]
    project.run("work", "-j", "3", "--", *CLAUDE, timeout=WORK_S)
    review = {entry["id"]: entry["files"] for entry in project.json("review")}
    assert [review[id] for id in ids] == [["subagent.txt"], ["command.txt"], ["server.txt"]]
    assert "tabq stopped a background command: Serve" in project.run("tail", ids[2]).stdout


def test_a_reply_that_streams_outlasts_idle_timeout(project, repo):
    project.run("set", "idle_timeout", "5s")
    id = project.add("SLOW12 SAY<All done.>")
    project.run("work", "--", *CLAUDE, timeout=WORK_S)
    assert "All done." in project.run("tail", id).stdout


def test_a_cancelled_turn_keeps_its_cost(project, repo):
    id = project.add(f"WRITE<a.txt=good> RUN<{ASKED}>")
    work = project.start("work", "--", *CLAUDE)
    ls = project.until(lambda ls: [w["activity"] for w in ls["workers"]] == ["asking"], timeout=WORK_S)
    assert ASKED in ls["workers"][0]["note"]
    project.run("cancel", id)
    assert work.wait(WORK_S) == 1
    (entry,) = project.json("review")
    assert (entry["outcome"], entry["files"]) == ("interrupted", ["a.txt"])
    assert entry["usage"]["cost_usd"] > 0
