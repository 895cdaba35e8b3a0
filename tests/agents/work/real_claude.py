"""What is particular to Claude Code under `tabq work`: its login, subscription and background work."""

import json
import shutil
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
    assert ls["workers"][0]["until"] == time.strftime("%Y-%m-%dT%H:%M:%S.000Z", time.gmtime(reset + 2))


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
    assert not entry["denied"]


def answer_in_turn(project, id, answers):
    """Gives each answer to the next question, and returns the questions."""
    asked = []

    def has_new_question(ls):
        return any(not asked or each["number"] > asked[-1]["number"] for each in ls["questions"])

    for answer in answers:
        asked.extend(project.until(has_new_question, timeout=WORK_S)["questions"])
        project.run("answer", id, answer, "--question", asked[-1]["number"])
    return asked


def test_several_questions_are_answered_one_by_one(project, checkout, model_requests):
    options = [{"label": label, "description": "A colour"} for label in ("Red", "Blue")]
    questions = [
        {"question": f"{part}?", "header": part, "options": options, "multiSelect": part == "Walls"}
        for part in ("Walls", "Door")
    ]
    id = project.add(f"CALL<AskUserQuestion {json.dumps({'questions': questions})}>")
    work = project.start("work", "--", *CLAUDE)
    walls, door = answer_in_turn(project, id, ["Red, Blue", "Oak"])
    assert work.wait(WORK_S) == 0
    assert "several" in walls["text"] and door["text"].startswith("Door? (2 of 2)")
    assert '"Walls?"="Red, Blue", "Door?"="Oak"' in model_requests()[-1]["result"]


def test_leaving_plan_mode_is_a_permission_that_allows_no_edit(project, checkout):
    check = "test -e a.txt"
    id = project.add("CALL<ExitPlanMode {}> THEN WRITE<a.txt=good>", "--check", check, "--repair", "1")
    work = project.start("work", "--", "claude", "--permission-mode", "plan")
    plan, edit = answer_in_turn(project, id, ["allow", "allow"])
    assert work.wait(WORK_S) == 0
    assert plan["text"].startswith("ExitPlanMode")
    assert edit["text"].startswith("Write: /") and edit["text"].endswith("/a.txt")


def test_a_local_command_reaches_the_model_or_is_an_error(project, checkout, model_prompts):
    ids = [project.add(text) for text in ("/model is the wrong word", "/color red")]
    project.run("work", "--", *CLAUDE, status=1, timeout=WORK_S)
    review = {entry["id"]: entry for entry in project.json("review")}
    assert [review[id]["outcome"] for id in ids] == ["ok", "error"]
    assert "the model never got the prompt" in review[ids[1]]["detail"]
    assert model_prompts() == ["/model is the wrong word"]


@pytest.mark.parametrize("forgotten", [False, True])
def test_a_revision_resumes_the_conversation_or_gets_a_recap(project, checkout, model_requests, forgotten):
    id = project.add("SAY<First.>")
    project.run("work", "--", *CLAUDE, timeout=WORK_S)
    (before,) = project.json("review")
    if forgotten:
        shutil.rmtree(project.home / ".claude/projects")
    project.run("revise", id, "Once more")
    project.run("work", "--", *CLAUDE, timeout=WORK_S)
    (after,) = project.json("review")
    assert after["usage"] == pytest.approx({name: 2 * used for name, used in before["usage"].items()})
    last = model_requests()[-1]
    assert ("SAY<First.>" in last["prompt"], last["earlier"]) == (
        (True, []) if forgotten else (False, ["SAY<First.>"])
    )


@pytest.mark.parametrize("trusted", [True, False])
def test_only_a_trusted_checkouts_rules_apply_in_its_workspace(project, checkout, trusted):
    if not trusted:
        (project.home / ".trusted-folders.json").unlink()
        (project.home / ".claude.json").unlink(missing_ok=True)
    (checkout.root / ".claude").mkdir()
    rules = {"permissions": {"allow": [f"Bash({ASKED})"]}}
    (checkout.root / ".claude/settings.json").write_text(json.dumps(rules))
    checkout.git("add", ".claude")
    checkout.git("commit", "-m", "Allow a command")
    project.run("set", "ask_timeout", "0")
    ids = [project.add(f"RUN<{command}>") for command in (ASKED, "python3 -c 0")]
    project.run("work", "--", *CLAUDE, "Bash(python3 -c 0)", status=None, timeout=WORK_S)
    outcomes = {entry["id"]: entry["outcome"] for entry in project.json("review")}
    assert [outcomes[id] for id in ids] == ["ok" if trusted else "blocked", "ok"]
