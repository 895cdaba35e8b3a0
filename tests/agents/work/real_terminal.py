"""The real agents on a terminal: trust in a workspace, dialogs, and resuming a conversation."""

import json

import pytest

from agents.work.driven import WORK_S, results
from support.outcomes import drained
from support.process import kill_and_wait
from support.work import why_set_aside

TERMINAL = ("work", "--driver", "terminal", "--")
COMMANDS = {
    "claude": ["claude", "--permission-mode", "acceptEdits"],
    "codex": ["codex", "--sandbox", "workspace-write"],
    "gemini": ["gemini", "--approval-mode", "auto_edit"],
    "opencode": ["opencode"],
    "pi": ["pi"],
}
SETTINGS = {"claude": ".claude.json", "codex": ".codex/config.toml"}


def test_a_trusted_checkout_needs_no_answer(project, checkout, name):
    id = project.add("WRITE<a.txt=bad> THEN WRITE<a.txt=good>", "--check", "grep good a.txt", "--repair", "1")
    project.run(*TERMINAL, *COMMANDS[name], timeout=WORK_S)
    assert checkout.landed() == [id]
    entry = results(project)[id]
    assert entry["detail"] == "mock reply"
    # Each of the two turns is two requests, and the mock counts 10 and 5 tokens for each.
    assert (entry["usage"]["input_tokens"], entry["usage"]["output_tokens"]) == (40, 20)
    assert entry["model"] and entry["conversation"]
    assert project.run("tail", id).stdout.count("mock reply") == 2
    if name == "claude":
        projects = json.loads((project.home / SETTINGS[name]).read_text())["projects"]
        assert [path for path, each in projects.items() if each["hasTrustDialogAccepted"]] == [
            str(checkout.root)
        ]
    if name == "codex":
        assert "workspaces" not in (project.home / SETTINGS[name]).read_text()


def test_the_checkouts_allow_rules_add_to_the_commands(project, checkout):
    checkout.commit({".claude/settings.json": json.dumps({"permissions": {"allow": ["Bash(python3 *)"]}})})
    project.run("set", "ask_timeout", "1s")
    ids = [project.add(text) for text in ("RUN<python3 -c \"open('a', 'w')\">", "RUN<git mv README b>")]
    project.run(*TERMINAL, "claude", "--allowedTools", "Bash(git mv *)", timeout=WORK_S)
    assert checkout.landed() == ids


@pytest.mark.parametrize("name", ["claude", "codex", "gemini"])
def test_an_untrusted_checkout_pauses_the_tab_and_says_what_to_do(project, repo, model_prompts, name):
    project.env["UNTRUSTED"] = "1"
    project.add("hello")
    project.run(*TERMINAL, name, status=1, timeout=WORK_S)
    why = project.run("why", status=None).stdout
    assert "rust" in why and f"Start {name} once by hand in {repo.root}," in why
    assert ([item["state"] for item in project.json("ls")["items"]], model_prompts()) == (["queued"], [])


@pytest.mark.parametrize("name", ["claude", "codex", "gemini", "opencode"])
def test_a_dialog_is_read_and_never_answered(project, checkout, name):
    id = project.add("RUN<python3 -c \"open('allowed.txt', 'w')\">")
    work = project.start(*TERMINAL, *COMMANDS[name])
    (question,) = project.until(lambda ls: ls["questions"], timeout=WORK_S)["questions"]
    print(question["text"])
    assert question["kind"] == "dialog" and "allowed.txt" in question["text"]
    project.run("answer", "--question", question["number"], id, "deny")
    assert work.wait(WORK_S) == 1
    assert why_set_aside(project, id)[0] == "blocked"
    assert project.json("review")[0]["files"] == []


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_a_revision_resumes_the_conversation(project, checkout, model_requests, name):
    id = project.add("WRITE<a.txt=first>")
    project.run(*TERMINAL, *COMMANDS[name], timeout=WORK_S)
    project.run("revise", id, "WRITE<a.txt=second>")
    project.run(*TERMINAL, *COMMANDS[name], timeout=WORK_S)
    assert checkout.show("a.txt") == "second"
    assert "WRITE<a.txt=first>" in [prompt.strip() for prompt in model_requests()[-1]["earlier"]]
    assert project.json("review")[0]["usage"]["input_tokens"] == 40


def kill_in_a_turn(project, name):
    project.add("remember this")
    project.run("run", "--detach", "--", name)
    drained(project, timeout=WORK_S)
    id = project.add("SLOW4")
    project.until(lambda ls: ls["current"] == id and ls["started"], timeout=WORK_S)
    kill_and_wait(project.json("why")["owner_pid"])
    project.until_hold("stopped")


def test_retry_start_resumes_the_conversation(project, model_requests, name):
    kill_in_a_turn(project, name)
    assert "conversation" in project.run("retry", "--start", timeout=WORK_S).stderr
    drained(project, timeout=WORK_S)
    last = [request for request in model_requests() if request["prompt"]][-1]
    assert "remember this" in " ".join(last["earlier"])


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_retry_start_begins_afresh_when_the_conversation_is_gone(project, model_requests, name):
    kill_in_a_turn(project, name)
    project.env["HOME"] = str(project.home / "new")
    (project.home / "new").mkdir()
    assert "could not resume" in project.run("retry", "--start", timeout=WORK_S).stderr
    drained(project, timeout=WORK_S)
    last = [request for request in model_requests() if request["prompt"]][-1]
    assert "remember this" not in " ".join(last["earlier"])


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_a_stuck_agents_spinner_does_not_keep_it_alive(project, checkout, name):
    project.run("set", "idle_timeout", "8s")
    project.run("set", "turn_timeout", "60s")
    id = project.add("WRITE<a.txt=bad> THEN HANG", "--check", "false", "--repair", "1")
    project.run(*TERMINAL, *COMMANDS[name], status=1, timeout=WORK_S)
    assert "idle_timeout" in why_set_aside(project, id)[1]
