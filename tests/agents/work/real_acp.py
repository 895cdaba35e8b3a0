"""The driver `acp` with agents that tabq knows nothing of, and with the habits of Gemini CLI and OpenCode."""

import json
import shlex
import subprocess

import pytest

from agents.agents import node_modules
from agents.work.driven import ASKED, WORK_S, only
from support.pty_user import Terminal

both = only("gemini-acp", "opencode-acp")
# Reads pairs of a type's name and a value, and prints what does not fit the schema.
VALIDATOR = """
const [ajv, schema] = process.argv.slice(1);
const validator = new (require(ajv))({ strict: false, validateFormats: false });
validator.addSchema(require(schema), "acp");
for (const [type, value] of JSON.parse(require("fs").readFileSync(0)))
  if (!validator.validate(`acp#/$defs/${type}`, value)) console.log(type, validator.errorsText());
"""


def answer_next(project, id, words):
    """Waits for the item's question, answers it, and returns its text."""
    ls = project.until(lambda ls: [each["item"] for each in ls["questions"]] == [id], timeout=WORK_S)
    project.run("answer", id, words)
    return ls["questions"][0]["text"]


def outcomes(project):
    return {entry["id"]: entry["outcome"] for entry in project.json("review")}


def check_against_schema(messages):
    """Returns the types of the messages that tabq sent. Its only results here answer permission requests."""
    schema = node_modules("acp-sdk") / "@agentclientprotocol/sdk/schema/v1/schema.json"
    definitions = json.loads(schema.read_text())["$defs"]
    types = {
        about["x-method"]: name
        for name, about in definitions.items()
        if about.get("x-side") == "agent" and not name.endswith("Response")
    }
    pairs = [
        (types[each["method"]], each["params"])
        if "method" in each
        else ("RequestPermissionResponse", each["result"])
        for each in messages
    ]
    validator = ["node", "-e", VALIDATOR, node_modules("mcp-sdk") / "ajv/dist/2020.js", schema]

    def misfits(values):
        return subprocess.check_output(validator, input=json.dumps(values), text=True)

    assert misfits([("PromptRequest", {"sessionId": "a", "prompt": "b"})])
    assert misfits(pairs) == ""
    assert all(each["jsonrpc"] == "2.0" for each in messages)
    return {name for name, _ in pairs}


def test_the_protocols_example_agent_works_and_gets_only_valid_messages(project, checkout):
    example = node_modules("acp-example") / "@agentclientprotocol/sdk/dist/examples/agent.js"
    sent = project.home / "sent.jsonl"
    allowed, denied, cancelled = (project.add(text) for text in ("One", "Two", "Three"))
    command = f"tee -a {shlex.quote(str(sent))} | node {shlex.quote(str(example))}"
    work = project.start("work", "--driver", "acp", "--", "sh", "-c", command)
    assert "config.json" in answer_next(project, allowed, "allow")
    answer_next(project, denied, "deny")
    project.until(lambda ls: [each["item"] for each in ls["questions"]] == [cancelled], timeout=WORK_S)
    project.run("cancel", cancelled)
    assert work.wait(WORK_S) == 1

    assert outcomes(project) == {allowed: "ok", denied: "blocked", cancelled: "interrupted"}
    assert "successfully updated" in project.run("tail", allowed).stdout
    assert check_against_schema([json.loads(line) for line in sent.read_text().splitlines()]) == {
        "InitializeRequest",
        "NewSessionRequest",
        "PromptRequest",
        "CancelNotification",
        "RequestPermissionResponse",
    }


def test_a_third_partys_agent_is_guessed_and_works(project, checkout):
    id = project.add("WRITE<a.txt=good>")
    project.run("work", "--", node_modules("pi-acp") / ".bin/pi-acp", timeout=WORK_S)
    assert outcomes(project) == {id: "ok"}
    assert checkout.show("a.txt").strip() == "good"


@both
def test_a_conversation_goes_on_in_another_workspace(project, checkout, driven, model_requests):
    id = project.add("WRITE<a.txt=first>")
    project.run(*driven.work(), timeout=WORK_S)
    # A second worker gets a new workspace while the first one waits in the old one.
    waiting = project.add(f"RUN<{ASKED}>")
    first = project.start(*driven.work())
    project.until(lambda ls: ls["questions"], timeout=WORK_S)
    project.run("revise", id, "WRITE<b.txt=second>")
    second = project.start(*driven.work())
    project.until(lambda ls: [each["id"] for each in ls["items"]] == [waiting], timeout=WORK_S)
    answer_next(project, waiting, "allow")
    assert (first.wait(WORK_S), second.wait(WORK_S)) == (0, 0)

    files = {entry["id"]: entry["files"] for entry in project.json("review")}
    assert (files.pop(waiting), list(files.values())) == ([], [["a.txt", "b.txt"]])
    (revision,) = (each for each in model_requests() if "b.txt" in (each["prompt"] or ""))
    assert revision["earlier"] == ["WRITE<a.txt=first>"]


@both
def test_a_reply_that_ends_early_is_an_error_although_the_agent_says_end_turn(project, checkout, driven):
    project.add("CUTOFF")
    project.add("REFUSE")
    project.run(*driven.work(), status=1, timeout=WORK_S)
    cut_off, refused = sorted(project.json("review"), key=lambda entry: entry["id"])
    assert "cut off" in cut_off["detail"] and "refused" in refused["detail"]


@pytest.mark.parametrize("flags", [["--yolo"], ["--yolo", "--skip-trust"]])
def test_gemini_does_not_drop_a_mode_in_an_untrusted_folder(project, repo, flags):
    project.env["UNTRUSTED"] = "1"
    id = project.add("TOOL")
    done = project.run("work", "--", "gemini", *flags, status=None, timeout=WORK_S)
    if "--skip-trust" in flags:
        assert repo.landed() == [id]
    else:
        assert done.returncode == 1 and "--skip-trust" in done.stdout + done.stderr
        assert [item["state"] for item in project.json("ls")["items"]] == ["queued"]


def test_opencodes_flags_take_effect_and_a_path_is_no_command(project, checkout, model_requests):
    prompt = "/usr/bin/x fails: TOOL"
    id = project.add(prompt)
    project.run(
        "work", "--", "opencode", "--auto", "-m", "mock/mock-model", "--agent", "build", timeout=WORK_S
    )
    assert checkout.landed() == [id]
    assert [each["prompt"] for each in model_requests() if each["prompt"]] == [prompt]
    project.add("hello")
    done = project.run("work", "--", "opencode", "-m", "mock/unknown", status=1, timeout=WORK_S)
    assert "--model mock/unknown" in done.stdout + done.stderr


def test_an_opencode_subagent_asks_and_is_counted(project, checkout):
    # The escape hides the word TOOL from the mock until the subagent's own prompt.
    id = project.add(r'CALL<task {"description": "Help", "prompt": "\u0054OOL", "subagent_type": "general"}>')
    work = project.start("work", "--", "opencode")
    assert "touch made-by-tool" in answer_next(project, id, "allow")
    assert work.wait(WORK_S) == 0
    (entry,) = project.json("review")
    assert (entry["files"], entry["usage"]["input_tokens"]) == (["made-by-tool"], 40)


@both
def test_open_shows_the_conversation(project, checkout, driven, monkeypatch):
    monkeypatch.setattr("support.pty_user.TIMEOUT", WORK_S)
    id = project.add("WRITE<a.txt=first> FINALLY SAY<Marmalade.>")
    project.run(*driven.work(), timeout=WORK_S)
    with Terminal(project.argv("open", id), env=project.env, cwd=project.cwd) as user:
        user.expect("Marmalade.")
