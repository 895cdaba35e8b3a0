"""What is particular to pi under `tabq work`: its extensions, commands, prices, trust and session files."""

import json
from pathlib import Path

import pytest

from agents.work.driven import WORK_S, results

PI = ("pi", "--extension", str(Path(__file__).with_name("pi_extras.mjs")))
GUARD = 'export default (pi) => pi.on("tool_call", () => ({ block: true }));\n'


def work_on(project, *texts, flags=(), driver="pi"):
    """Returns each item's entry in `review`."""
    ids = [project.add(text) for text in texts]
    project.run("work", "--driver", driver, "--", *PI, *flags, status=None, timeout=WORK_S)
    review = results(project)
    return [review[id] for id in ids]


def write_setting(project, name, text):
    path = project.home / ".pi/agent" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def test_only_a_command_that_pi_knows_is_expanded(project, repo, model_prompts):
    write_setting(project, "prompts/greet.md", "Greet $1")
    write_setting(
        project, "skills/tidy/SKILL.md", "---\nname: tidy\ndescription: Tidies\n---\nSweep first.\n"
    )
    exact = ["/usr/bin/x fails", "!touch ran"]
    entries = work_on(project, "/greet Ada", "/skill:tidy now", *exact)
    assert [entry["outcome"] for entry in entries] == ["ok"] * 4
    template, skill, *others = model_prompts()
    assert (template, others) == ("Greet Ada", exact)
    assert "Sweep first." in skill
    assert "this prompt: Greet Ada" in project.run("tail", entries[0]["id"]).stdout
    assert "this prompt" not in project.run("tail", entries[2]["id"]).stdout


def test_the_turn_covers_the_runs_that_an_extension_starts(project, repo):
    delegated, again, noted = work_on(project, "/delegate SLOW2 SAY<delegated>", "AGAIN", "/note")
    assert (delegated["outcome"], again["outcome"], noted["outcome"]) == ("ok", "ok", "error")
    assert delegated["detail"].endswith("delegated")
    assert again["detail"].endswith("second run")
    assert "the model never got the prompt: Noted" in noted["detail"]


def test_each_kind_of_dialog_is_a_question(project, repo, model_prompts):
    id = project.add("INTERVIEW")
    work = project.start("work", "--", *PI)
    for text, choices, answer in (
        ("Colour?", ["Red", "Blue"], "Blue"),
        ("Name?", [], "Ada"),
        ("Edit", [], "it"),
    ):
        ls = project.until(
            lambda ls, text=text: [q["text"] for q in ls["questions"]] == [text], timeout=WORK_S
        )
        assert ls["questions"][0]["choices"] == choices
        project.run("answer", id, answer, "--question", ls["questions"][0]["number"])
    assert work.wait(WORK_S) == 0
    assert model_prompts() == ["SAY<Blue Ada it>"]


def test_a_dialog_that_closes_by_itself_denies_nothing(project, repo):
    (entry,) = work_on(project, "HURRY")
    assert (entry["outcome"], entry["denied"]) == ("ok", [])


def test_a_tool_that_is_turned_off_is_denied_and_one_that_fails_is_not(project, repo):
    off, failed, invalid = work_on(
        project, "TOOL", 'CALL<read {"path": "missing"}>', "CALL<read {}>", flags=["--tools", "read"]
    )
    assert (off["outcome"], off["denied"]) == ("blocked", ["bash: touch made-by-tool"])
    assert (failed["outcome"], invalid["outcome"]) == ("ok", "ok")


@pytest.mark.parametrize(("model", "cost"), [("priced/dear", pytest.approx(0.04)), ("mock/mock-model", None)])
@pytest.mark.parametrize("driver", ["pi", "terminal"])
def test_only_a_model_with_a_price_has_a_cost(project, repo, driver, model, cost):
    (entry,) = work_on(project, "TOOL", flags=["--model", model], driver=driver)
    assert entry["usage"] == {"input_tokens": 20, "output_tokens": 10, "cost_usd": cost}
    assert entry["model"] == model


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ([*PI, "--no-such-flag"], "--no-such-flag"),
        ([*PI, "--provider", "anthropic", "--model", "claude"], "No API key"),
        (["env", "GREET=1", *PI], "a dialog as pi starts"),
    ],
    ids=["flag", "login", "dialog"],
)
def test_a_pi_that_cannot_work_pauses_the_tab(project, repo, command, reason):
    project.add("hello")
    project.run("work", "--", *command, status=1, timeout=WORK_S)
    assert reason in project.run("why", status=None).stdout
    assert [item["state"] for item in project.json("ls")["items"]] == ["queued"]


@pytest.mark.parametrize("trusted", [True, False])
def test_the_projects_own_guard_works_if_the_checkout_is_trusted(project, repo, trusted):
    repo.commit({".pi/extensions/guard.js": GUARD})
    decisions = json.dumps({str(repo.root.resolve()): True} if trusted else {})
    write_setting(project, "trust.json", decisions)
    (entry,) = work_on(project, "TOOL")
    assert entry["outcome"] == ("blocked" if trusted else "ok")
    assert ("does not trust" in project.run("tail", entry["id"]).stdout) != trusted
    assert (project.home / ".pi/agent/trust.json").read_text() == decisions


@pytest.mark.parametrize("kept", [True, False], ids=["resumed", "recap"])
def test_a_revision_goes_on_from_a_conversation_in_another_directory(project, repo, model_requests, kept):
    (entry,) = work_on(project, "WRITE<a.txt=first>")
    (file,) = (project.home / ".pi/agent/sessions").glob("*/*.jsonl")
    header, _, rest = file.read_text().partition("\n")
    file.unlink()
    if kept:
        moved = json.dumps({**json.loads(header), "cwd": "/gone"})
        write_setting(project, f"sessions/--gone--/{file.name}", f"{moved}\n{rest}")
    project.run("revise", entry["id"], "RUN<echo second | tee b.txt>")
    project.run("work", "--", *PI, timeout=WORK_S)
    revision = [request for request in model_requests() if request["prompt"]][-1]
    assert revision["earlier"] == (["WRITE<a.txt=first>"] if kept else [])
    assert (repo.show("a.txt"), repo.show("b.txt")) == ("first", "second")


def test_a_cancelled_turn_stops_its_tool_and_reports_what_it_used(project, repo, work_agent):
    gate = work_agent.gate()
    id = project.add(f"CALL<bash {json.dumps({'command': gate.wait})}>")
    work = project.start("work", "--", *PI)
    shell = gate.reached()
    project.run("cancel", id)
    assert work.wait(WORK_S) == 1
    (entry,) = project.json("review")
    assert (entry["outcome"], entry["usage"]["input_tokens"]) == ("interrupted", 10)
    assert not Path(f"/proc/{shell}").exists()
