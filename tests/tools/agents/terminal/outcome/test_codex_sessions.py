"""What Codex's session file, and the log of its terminal UI, add to its status."""

import pytest

from support.outcomes import all_ok, drained, stopped
from tools.agents.terminal.outcome.session_file import append
from tools.agents.terminal.outcome.test_idle_endings import end_idle  # noqa: F401

LIMIT = "You’ve hit your usage limit. Visit https://example.com/usage or try again at 8:00 AM."
SWITCH = {"kind": "app_event", "variant": "ResetTranscriptForThreadSwitch"}


def event(kind, **fields):
    return {"type": "event_msg", "payload": {"type": kind, **fields}}


def item(kind, **fields):
    return event("item_completed", item={"type": kind, **fields})


def prompt(text):
    return item("UserMessage", content=[{"type": "text", "text": text}])


def complete(words=None, **fields):
    return event("task_complete", last_agent_message=words, **fields)


@pytest.fixture
def rollout(tabq, agent, end_idle):  # noqa: F811
    """Makes a session file that the agent keeps open. The item "first" is in its turn."""
    tabq.run("set", "on_limit", "stop")

    def make(name="rollout-own.jsonl"):
        path = tabq.home / name
        append(
            path,
            *({"timestamp": "2020-01-01T00:00:00.000Z"} | old for old in (prompt("first"), complete("old"))),
        )
        agent.call("shell", f"exec 3>>{path}; sleep 600 >/dev/null 2>&1 &")
        return path

    return make


@pytest.mark.parametrize(
    ("records", "status", "outcome", "detail"),
    [
        ([prompt("first"), complete()], "done", "error", "empty reply"),
        (
            [prompt("fix thfirst"), complete("Fixed.")],
            "done",
            "error",
            "other text than was sent: fix thfirst",
        ),
        ([prompt("first"), complete(error={"message": LIMIT})], "error", "limit", LIMIT),
        ([prompt("first"), complete(error={"message": LIMIT})], "idle", "limit", LIMIT),
        ([prompt("first"), event("turn_aborted")], "idle", "interrupted", ""),
        (
            [prompt("first"), item("FileChange", status="declined"), complete("No.")],
            "done",
            "error",
            "denied",
        ),
    ],
)
def test_the_file_corrects_the_status(tabq, agent, rollout, records, status, outcome, detail):
    append(rollout(), *records)
    agent.say(f"{status}:app=codex")
    assert stopped(tabq) == outcome
    assert detail in tabq.json("why")["reason"]


def test_a_turn_that_used_a_tool_needs_no_words(tabq, agent, rollout):
    append(rollout(), prompt("first"), item("CommandExecution", output="x" * 300_000), complete())
    agent.say("idle:app=codex")
    assert drained(tabq) == all_ok("first")


def test_a_late_record_is_waited_for_and_a_subagents_or_a_broken_one_is_passed_over(tabq, agent, rollout):
    own = rollout()
    append(own, prompt("first"), {"type": "event_msg", "payload": 3}, item(7))
    with own.open("ab") as file:
        file.write(b'\n[]\n\xff{"timestamp"\n')
    append(rollout("rollout-subagent.jsonl"), prompt("help"), complete(error={"message": "failed"}))
    agent.say("done:app=codex")
    tabq.run("wait", "--timeout", "400ms", status=3)
    append(own, complete("One.\nTwo."))
    assert drained(tabq) == all_ok("first")
    assert tabq.json("log")[0]["detail"] == "One.\nTwo."


def test_only_a_switch_to_an_older_conversation_pauses_the_tab(tabq, agent, end_idle):  # noqa: F811
    log = agent.call("facts")["env"]["CODEX_TUI_SESSION_LOG_PATH"]
    tabq.add("second")
    append(log, {"kind": "clear_ui"}, SWITCH)
    agent.say("blocked:app=codex")
    assert not tabq.until_hold("dialog")["paused"]
    append(log, SWITCH)
    agent.say("working:app=codex")
    tabq.until(lambda ls: ls["paused"])


def test_with_no_file_an_error_that_wraps_is_read_whole_from_the_screen(tabq, agent, end_idle):  # noqa: F811
    end_idle("■ You’ve hit your usage limit. Visit the site", "or try again at 8:00 AM.", status="error")
    assert stopped(tabq) == "limit"
    assert "Visit the site or try again at 8:00 AM." in tabq.json("why")["reason"]


@pytest.mark.parametrize(
    ("given", "passed"),
    [
        ("", "--no-daemon"),
        ("resume", "--no-daemon resume"),
        ("--no-daemon", None),
        ("--remote=unix://", None),
    ],
)
def test_codex_runs_without_the_shared_server_unless_the_user_has_chosen(tabq, terminal, given, passed):
    program = tabq.home / "codex"
    program.write_text('#!/bin/sh\necho "<$*>"\n')
    program.chmod(0o755)
    terminal(tabq.argv("run", "--", program, *given.split())).expect(f"<{passed or given}>")
