"""What Gemini CLI's session files and its quota dialog add to its title."""

import itertools

import pytest

from support.outcomes import all_ok, drained, stopped
from tools.agents.terminal.outcome.session_file import append
from tools.agents.terminal.status.test_titles import READY, WORKING, draw, submit  # noqa: F401

# ruff: noqa: F811

IDS = itertools.count()
SCROLLED = ["  the last rows of a long entry"]
TRUNCATED = "⚠️  Response truncated due to token limits."
DIALOG = [
    "╭──────────────────────────────────╮",
    "│                                  │",
    "│ Usage limit reached for flash.   │",
    "│ Access resets at 3:04 PM GMT+1.  │",
    "│                                  │",
    "│ ● 1. Keep trying                 │",
    "│   2. Stop                        │",
    "╰──────────────────────────────────╯",
]


def message(kind, content, **fields):
    return {"id": str(next(IDS)), "type": kind, "content": content, **fields}


def prompt(text):
    return message("user", [{"text": text}])


def call(status, result):
    return message("gemini", "", toolCalls=[{"name": "write_file", "status": status, "result": [result]}])


@pytest.fixture
def chats(tabq):
    """The folder of the project's session files."""
    tabq.run("set", "on_limit", "stop")
    project = tabq.home / ".gemini" / "tmp" / "work"
    (project / "chats").mkdir(parents=True)
    (project / ".project_root").write_text(str(tabq.cwd))
    return project / "chats"


@pytest.mark.parametrize(
    ("records", "outcome", "detail"),
    [
        ([prompt("first"), message("error", "[API Error: Bad]")], "error", "[API Error: Bad]"),
        ([prompt("first"), message("error", "You have exhausted your daily quota")], "limit", "daily quota"),
        ([prompt("first"), message("info", TRUNCATED), message("gemini", "half")], "error", "truncated"),
        ([prompt("first"), message("info", "Request cancelled.")], "interrupted", ""),
        ([prompt("first")], "error", "empty reply"),
        (
            [message("warning", "Agent execution blocked: no"), message("info", "This request failed.")],
            "error",
            "blocked: no",
        ),
        ([prompt("fir"), message("gemini", "Pine.")], "error", "other text than was sent: fir"),
        ([prompt("first"), call("error", "Tool execution denied by policy.")], "error", "denied write_file"),
        ([], "error", "cannot tell"),
    ],
)
def test_a_bad_end_stops_though_its_marks_have_scrolled_away(tabq, chats, draw, records, outcome, detail):
    append(chats / "session-own.jsonl", *records)
    draw(READY, *SCROLLED)
    assert stopped(tabq) == outcome
    assert detail in tabq.json("why")["reason"]


def test_the_file_is_told_from_another_tabs_by_its_prompt(tabq, chats, draw):
    scheduled = call("scheduled", "")
    ran = scheduled | {"toolCalls": call("success", "")["toolCalls"]}
    append(chats / "session-own.jsonl", prompt("first"), scheduled, ran, message("gemini", "Whole."))
    append(chats / "session-other.jsonl", prompt("other"), message("error", "failed"))
    draw(READY, *SCROLLED)
    assert drained(tabq) == all_ok("first")
    assert tabq.json("log")[0]["detail"] == "Whole."


@pytest.mark.parametrize("title", ["", WORKING], ids=["never working", "working for ever"])
def test_the_file_ends_a_turn_that_the_title_and_the_screen_have_missed(tabq, chats, submit, title):
    show = submit()
    append(chats / "session-own.jsonl", prompt("first"), message("gemini", "Whole."))
    show(title, *SCROLLED)
    assert drained(tabq) == all_ok("first")


def test_a_conversation_that_the_user_resumes_pauses_the_tab(tabq, agent, chats, start):
    user = start("gemini", boot=False)
    agent.set(picture=READY + "Chat Sessions")
    tabq.add("meant for the first")
    tabq.until_hold("picker")
    user.type("\r")
    agent.until_read("\r")
    append(chats / "session-old.jsonl", prompt("old"), {"$set": {"sessionId": "old"}}, {"$rewindTo": "0"})
    tabq.until(lambda ls: ls["paused"])


def test_a_checkpoint_that_the_user_loads_pauses_the_tab(tabq, agent, start):
    user = start("gemini", boot=False)
    agent.set(picture=READY + "\x1b[2J\x1b[H > /chat resume old")
    tabq.add("meant for the first")
    tabq.until_hold("draft")
    user.type("\r")
    tabq.until(lambda ls: ls["paused"])


@pytest.fixture
def at_dialog(tabq, draw):
    tabq.run("set", "on_limit", "wait")
    draw("", " > first", *DIALOG, box="")
    assert stopped(tabq) == "limit"
    assert "Usage limit reached for flash. Access resets at 3:04 PM GMT+1." in tabq.json("why")["reason"]
    return draw


def test_a_turn_that_the_user_continues_from_the_quota_dialog_belongs_to_the_item(tabq, at_dialog):
    at_dialog(READY, " > first", "✦ done")
    tabq.until(lambda ls: not ls["items"])
    assert drained(tabq) == all_ok("first")


def test_a_turn_that_the_user_stops_at_the_quota_dialog_keeps_its_reset_time(tabq, at_dialog):
    at_dialog(READY, " > first", "✕ [API Error: You have exhausted your daily quota on this model.]")
    tabq.run("wait", "--timeout", "2s", status=3)
    assert "Access resets at" in tabq.json("why")["reason"]


def test_another_dialog_in_a_turn_is_no_limit(tabq, draw):
    draw(
        "", " > first", *(row.replace("Usage limit reached", "No model was found ") for row in DIALOG), box=""
    )
    assert tabq.until_hold("dialog")["items"][0]["outcome"] is None
