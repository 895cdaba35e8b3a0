"""Each way for a turn to fail gives its outcome under `tabq work`, and never a plain ok."""

import dataclasses
import json

import pytest

from agents.work.driven import ALL, ASKED, BY_NAME, WORK_S, results


def attempt(project, driven, text):
    """Works on one item, and returns its entry in `review` and its transcript."""
    id = project.add(text)
    project.run(*driven.work(), status=None, timeout=WORK_S)
    entry = results(project)[id]
    transcript = project.run("tail", id).stdout
    print(transcript)
    return entry, transcript


def always(words):
    """Agents ask again by themselves after some replies, in words of their own."""
    return f"{words} THEN {words}"


@pytest.mark.parametrize(
    "words",
    ["EMPTY", "CUTOFF", "REFUSE", "REFUSE EMPTY"],
    ids=["empty", "cut_off", "refused", "refused_at_once"],
)
def test_a_bad_reply_is_an_error_and_is_not_continued(project, checkout, driven, words):
    entry, transcript = attempt(project, driven, always(words))
    assert (entry["outcome"], entry["commit"]) == ("error", None)
    assert transcript.count("The turn ended as") == 1


def test_a_tool_that_nobody_allows_blocks_the_item(project, checkout, driven):
    project.run("set", "ask_timeout", "1s")
    entry, _ = attempt(project, driven, f"RUN<{ASKED}>")
    assert entry["outcome"] == "blocked"
    assert ASKED in entry["detail"]


def forbidding(project, driven):
    """The agent with settings of its own that refuse `touch`, without a question."""
    policy, extension = project.home / "policy.toml", project.home / "forbid.js"
    policy.write_text(
        '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "touch"\n'
        'decision = "deny"\npriority = 900\n'
    )
    extension.write_text('export default (pi) => pi.on("tool_call", () => ({ block: true }));\n')
    project.env["OPENCODE_PERMISSION"] = json.dumps({"bash": {"*": "allow", "touch *": "deny"}})
    flags = {
        "claude": ["--permission-mode", "dontAsk"],
        "codex": ["--sandbox", "read-only", "--ask-for-approval", "never"],
        "gemini": ["--policy", str(policy)],
        "opencode": [],
        "pi": ["--extension", str(extension)],
    }
    return dataclasses.replace(driven, command=(driven.agent, *flags[driven.agent]))


def test_a_tool_that_the_agents_settings_refuse_blocks_the_item(project, checkout, driven):
    entry, _ = attempt(project, forbidding(project, driven), "TOOL UNASKED")
    assert (entry["outcome"], entry["files"]) == ("blocked", [])
    assert entry["denied"]


@pytest.mark.parametrize("words", ["ERR500", "DROP"], ids=["500", "lost_connection"])
def test_a_failing_server_is_tried_twice_more_and_is_then_an_error(project, checkout, driven, words):
    project.run("set", "limit_backoff", "1s")
    entry, transcript = attempt(project, driven, always(words))
    assert entry["outcome"] == "error"
    assert transcript.count("The turn ended as error") == 3


@pytest.mark.parametrize("words", ["ERR429", "QUOTA"], ids=["429", "quota"])
def test_a_limit_is_told_from_an_error(project, checkout, driven, words):
    project.run("set", "on_limit", "stop")
    entry, _ = attempt(project, driven, always(words))
    assert entry["outcome"] == "limit"


@pytest.mark.parametrize(
    ("driven", "words"), [*((each, "ERR401") for each in ALL), (BY_NAME["gemini-acp"], "BADKEY")], ids=str
)
def test_a_refused_login_pauses_the_tab_and_spares_the_item(project, checkout, driven, words):
    ids = [project.add(always(words)), project.add("WRITE<a.txt=good>")]
    project.run(*driven.work(), status=1, timeout=WORK_S)
    ls = project.json("ls")
    assert [(item["id"], item["state"]) for item in ls["items"]] == [(id, "queued") for id in ids]
    assert ls["paused"]
    assert any(
        word in project.run("why", status=None).stdout for word in ("API key", "authentication", "401")
    )
    assert project.json("log") == []
