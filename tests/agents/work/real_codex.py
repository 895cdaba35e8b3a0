"""What only the driver `codex` does, with the real Codex: flags, trust, silent denials and the schema."""

import json
import os
import shlex
import subprocess
from pathlib import Path

import pytest

from agents import agents
from agents.work.driven import WORK_S, results

FAKE = Path(__file__).parents[2] / "tools/agents/drivers/fake_codex.py"
RULE = 'prefix_rule(pattern=["rmdir"], decision="forbidden")\n'
RESPONSES = {
    "item/commandExecution/requestApproval": "CommandExecutionRequestApprovalResponse",
    "item/fileChange/requestApproval": "FileChangeRequestApprovalResponse",
    "item/permissions/requestApproval": "PermissionsRequestApprovalResponse",
    "item/tool/requestUserInput": "ToolRequestUserInputResponse",
    "item/tool/call": "DynamicToolCallResponse",
    "mcpServer/elicitation/request": "McpServerElicitationRequestResponse",
    "execCommandApproval": "ExecCommandApprovalResponse",
    "applyPatchApproval": "ApplyPatchApprovalResponse",
}


class Codex:
    """Codex with a home that no recipe rewrites, behind a script that records both sides of the protocol."""

    def __init__(self, project):
        self.project = project
        self.home = project.home / "codex-home"
        self.home.mkdir()
        self.run("--version")
        self.config = self.home / "config.toml"
        self.config.write_text((project.home / ".codex/config.toml").read_text().split("[projects.")[0])
        project.env["CODEX_HOME"] = str(self.home)
        self.program = self.home / "codex"
        self.record("codex")

    def record(self, command):
        self.program.write_text(
            f'#!/bin/sh\ntee -a "$CODEX_HOME/sent" | {command} "$@" | tee -a "$CODEX_HOME/received"\n'
        )
        self.program.chmod(0o755)
        for side in ("sent", "received"):
            (self.home / side).write_text("")

    def run(self, *args):
        subprocess.run(
            ["codex", *args], env=self.project.env, cwd=self.project.cwd, check=True, capture_output=True
        )

    def configure(self, text):
        self.config.write_text(self.config.read_text() + text)

    def trust(self, level):
        self.configure(f'[projects.{json.dumps(str(self.project.cwd))}]\ntrust_level = "{level}"\n')

    def call(self, method, **params):
        """Asks a server of its own in the user's checkout."""
        hello = {"clientInfo": {"name": "test", "version": "1"}}
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(
            ["codex", "app-server"], env=self.project.env, cwd=self.project.cwd, **streams
        ) as server:
            for id, (name, values) in enumerate([("initialize", hello), (method, params)]):
                print(json.dumps({"id": id, "method": name, "params": values}), file=server.stdin, flush=True)
                reply = next(each for each in map(json.loads, server.stdout) if each.get("id") == id)
        return reply["result"]

    def start(self, *flags):
        return self.project.start("work", "--", self.program, *flags)

    def work(self, *flags):
        """Runs the backlog with nobody to answer, and returns the results. The settings must not change."""
        before = self.config.read_text()
        self.project.run("set", "ask_timeout", "1s")
        assert self.start(*flags).wait(WORK_S) in (0, 1)
        assert self.config.read_text() == before
        return results(self.project)

    def messages(self, side):
        return [json.loads(line) for line in (self.home / side).read_text().splitlines()]

    def thread(self):
        """The settings with which the last thread was started or resumed."""
        return [each["result"] for each in self.messages("received") if "sandbox" in each.get("result", {})][
            -1
        ]

    def requests(self):
        return [each for each in self.messages("received") if "method" in each and "id" in each]


@pytest.fixture
def codex(project, checkout):
    return Codex(project)


def test_a_trusted_checkout_lends_its_sandbox_rules_and_hooks_to_the_workspace(project, checkout, codex):
    guard = {"type": "command", "command": "if grep -q SECRET; then echo guarded >&2; exit 2; fi"}
    hooks = json.dumps({"hooks": {"UserPromptSubmit": [{"hooks": [guard]}]}})
    checkout.commit({".codex/rules/own.rules": RULE, ".codex/hooks.json": hooks})
    codex.trust("trusted")
    (hook,) = codex.call("hooks/list", cwds=[str(checkout.root)])["data"][0]["hooks"]
    codex.configure(f'[hooks.state.{json.dumps(hook["key"])}]\ntrusted_hash = "{hook["currentHash"]}"\n')
    edit, forbidden, guarded = (
        project.add(text) for text in ("WRITE<a=1>", "UNASKED RUN<rmdir x>", "SECRET")
    )
    review = codex.work()
    assert (review[edit]["outcome"], review[edit]["files"]) == ("ok", ["a"])
    assert (review[forbidden]["outcome"], review[forbidden]["denied"]) == ("blocked", ["Shell: rmdir x"])
    assert review[guarded]["outcome"] == "error" and "never got the prompt" in review[guarded]["detail"]
    assert codex.requests() == []


def test_an_item_cannot_write_the_settings_that_the_next_would_trust(project, codex):
    codex.trust("trusted")
    id = project.add("UNASKED RUN<mkdir -p .codex && touch .codex/config.toml>")
    entry = codex.work()[id]
    assert (entry["outcome"], entry["files"]) == ("blocked", [])


def test_a_checkout_that_was_never_trusted_stays_read_only(project, codex):
    id = project.add("WRITE<a=1>")
    entry = codex.work()[id]
    assert (entry["outcome"], entry["denied"]) == ("blocked", ["Edit: add a"])
    assert codex.thread()["sandbox"]["type"] == "readOnly"


def test_a_distrusted_checkout_still_asks_before_every_command(project, codex):
    codex.trust("untrusted")
    id = project.add("UNASKED RUN<touch a>")
    assert codex.work("--sandbox", "workspace-write")[id]["denied"] == ["Shell: touch a"]
    assert len(codex.requests()) == 1


def test_flags_and_a_profile_take_effect_and_the_workspace_is_not_saved_as_trusted(project, codex):
    profile = 'model = "p"\nmodel_reasoning_effort = "low"\nsandbox_workspace_write.network_access = true\n'
    (codex.home / "night.config.toml").write_text(profile)
    shared = project.home / "shared"
    shared.mkdir()
    id = project.add(f"UNASKED RUN<touch {shared}/made>")
    flags = "-m M -s workspace-write -a never -p night --search -c model_reasoning_effort=high"
    narrow = [
        f"-csandbox_workspace_write.{key}=true" for key in ("exclude_slash_tmp", "exclude_tmpdir_env_var")
    ]
    assert codex.work(*flags.split(), *narrow, "--add-dir", shared)[id]["outcome"] == "ok"
    thread = codex.thread()
    assert (thread["model"], thread["approvalPolicy"], thread["reasoningEffort"]) == ("M", "never", "high")
    assert thread["sandbox"] == {
        "type": "workspaceWrite",
        "writableRoots": [str(shared)],
        "networkAccess": True,
        "excludeTmpdirEnvVar": True,
        "excludeSlashTmp": True,
    }
    assert (shared / "made").exists()


def test_exec_asks_nobody_and_what_it_refuses_is_a_denial(project, codex):
    escalated, stopped = project.add("RUN<touch a>"), project.add("UNASKED RUN<touch b>")
    review = codex.work("exec")
    assert (review[escalated]["denied"], review[stopped]["denied"]) == (
        ["Shell: touch a"],
        ["Shell: touch b"],
    )
    assert codex.requests() == []


def test_no_login_pauses_the_tab(project, codex):
    codex.config.write_text("analytics.enabled = false\n")
    project.add("x")
    assert codex.work() == {}
    assert "codex login" in project.json("status")[0]["notice"]


def test_a_subagent_that_outlasts_its_parent_is_waited_for_and_counted(project, codex):
    # The escapes keep the mock from acting on the subagent's words in the parent's prompt.
    task = r'{"message": "UNASKED RUN\u003csleep 1; touch late\u003e"}'
    id = project.add(f"CALL<multi_agent_v1.spawn_agent {task}>")
    entry = codex.work("--full-auto")[id]
    assert (entry["outcome"], entry["files"], entry["usage"]["input_tokens"]) == ("ok", ["late"], 40)


@pytest.mark.parametrize(
    "flags", [(), ("--sandbox", "workspace-write", "--add-dir", "/opt")], ids=["bare", "flags"]
)
def test_a_resumed_conversation_loses_the_wider_permissions_that_it_had(project, codex, flags):
    codex.trust("trusted")
    id = project.add("WRITE<a=1>")
    codex.work("--dangerously-bypass-approvals-and-sandbox")
    conversation = codex.thread()["thread"]["id"]
    (codex.home / "rules").mkdir()
    (codex.home / "rules/default.rules").write_text(RULE)
    project.run("revise", id, "UNASKED RUN<rmdir x>")
    review = codex.work(*flags)
    thread = codex.thread()
    assert (thread["thread"]["id"], thread["sandbox"]["type"]) == (conversation, "workspaceWrite")
    assert thread["approvalPolicy"] == "on-request"
    assert [entry["denied"] for entry in review.values() if entry["denied"]] == [["Shell: rmdir x"]]


def test_what_the_driver_sends_fits_the_schema_that_codex_prints(project, checkout, codex):
    """The real Codex gets each of the driver's requests, and the fake one makes each of the server's."""
    schemas = project.home / "schemas"
    codex.run("app-server", "generate-json-schema", "--experimental", "--out", schemas)
    checkout.commit({"shape.json": '{"type": "object"}'})
    codex.trust("trusted")
    flags = ("--full-auto", "-m", "M", "--search", "--add-dir", "/opt", "--output-schema", "shape.json")
    id = project.add("WRITE<a=1>")
    codex.work(*flags, "--image", "shape.json", "--thread-source", "user")
    project.run("revise", id, "TOOL")
    project.run("set", "ask_timeout", "10m")
    work = codex.start(*flags)
    project.run("cancel", project.until(lambda ls: ls["questions"], timeout=WORK_S)["questions"][0]["item"])
    work.wait(WORK_S)
    sent = [each for each in codex.messages("sent") if "method" in each]
    assert {"config/read", "thread/resume", "turn/interrupt"} <= {each["method"] for each in sent}
    checks = [("ClientRequest" if "id" in each else "ClientNotification", each) for each in sent]

    # The schema allows unknown fields, which Codex would ignore.
    requests = json.loads((schemas / "ClientRequest.json").read_text())
    types = {
        each["properties"]["method"]["enum"][0]: each["properties"].get("params", {}).get("$ref", "")
        for each in requests["oneOf"]
    }
    for each in filter(lambda each: "params" in each, sent):
        known = requests["definitions"][os.path.basename(types[each["method"]])]["properties"]
        assert each["params"].keys() <= known.keys()

    codex.record(shlex.join(["python3", "-B", str(FAKE)]))
    params = {"mode": "form", "permissions": {"network": {"enabled": True}}, "questions": [{"id": "q"}]}
    steps = [f"?{method} {json.dumps(params)}" for method in RESPONSES for _ in range(2)]
    id = project.add("\n".join(["DO PLAY", *steps, "end"]))
    work = codex.start()
    number = 0
    for reply in [each for method in RESPONSES if method != "item/tool/call" for each in ("allow", "deny")]:
        ls = project.until(lambda ls, last=number: any(each["number"] > last for each in ls["questions"]))
        number, kind = ls["questions"][0]["number"], ls["questions"][0]["kind"]
        project.run(
            "answer", "--question", number, id, "words" if (kind, reply) == ("text", "allow") else reply
        )
    work.wait(WORK_S)
    methods = {each["id"]: each["method"] for each in codex.requests()}
    responses = [each for each in codex.messages("sent") if "result" in each]
    assert len(responses) == len(steps)
    checks += [(RESPONSES[methods[each["id"]]], each["result"]) for each in responses]

    wrong = (RESPONSES["execCommandApproval"], {"decision": "accept"})
    checker = [Path(__file__).with_name("codex_schema.js"), agents.node_modules("mcp-sdk") / "ajv", schemas]
    misfits = subprocess.check_output(["node", *checker], input=json.dumps([*checks, wrong]), text=True)
    assert [line.split()[0] for line in misfits.splitlines()] == [wrong[0]], misfits
