"""`tabq mcp` with the official SDK's client, and with real agents as its clients."""

import json
import subprocess
from pathlib import Path

import pytest

from agents import agents
from agents.work.driven import WORK_S

SERVERS = json.dumps({"mcpServers": {"tabq": {"command": "tabq", "args": ["mcp"]}}})
CLAUDE = ("claude", "--mcp-config", SERVERS, "--allowedTools", "mcp__tabq", "--disallowedTools", "Bash")
CODEX_SERVER = '{command="tabq", args=["mcp"], default_tools_approval_mode="approve", required=true}'
CODEX = ("codex", "-c", f"mcp_servers.tabq={CODEX_SERVER}", "--sandbox", "read-only")
ADD = {"claude": "mcp__tabq__add", "codex": "mcp__tabq.add"}


def call_add(name):
    return f'CALL<{ADD[name]} {{"text": "Write the tests", "key": "tests"}}>'


def run(project, *command, env=None):
    done = subprocess.run(
        command,
        env={**project.env, **(env or {})},
        cwd=project.cwd,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=WORK_S,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_sdks_client_uses_every_tool(project, repo, work_agent):
    done = project.add("Add a\n\nfirst: echo a > a")
    project.run("work", "--", work_agent.path)
    calls = [
        ["add", {"text": "one", "key": "one"}],
        ["add_plan", {"items": [{"text": "two", "after": [done], "after_keys": ["one"]}]}],
        ["list", {}],
        ["review", {}],
        ["show", {"id": done, "part": "diff"}],
        ["add", {"text": "three", "check": "true"}],
    ]
    client = Path(__file__).with_name("mcp_client.cjs")
    modules = {"NODE_PATH": str(agents.node_modules("mcp-sdk"))}
    results = json.loads(run(project, "node", client, project.program, json.dumps(calls), env=modules))
    assert [result["isError"] for result in results] == [False] * 5 + [True]
    assert "+a\n" in results[4]["structuredContent"]["content"]
    assert project.texts() == ["one", "two"]


@pytest.mark.parametrize(
    "command", [(*CLAUDE, "-p"), (CODEX[0], "exec", *CODEX[1:])], ids=lambda command: command[0]
)
def test_an_agent_that_may_not_run_tabq_adds_an_item(project, model_requests, command):
    run(project, *command, call_add(command[0]))
    assert [(item["text"], item["state"]) for item in project.json("ls")["items"]] == [
        ("Write the tests", "queued")
    ]
    assert any("queued" in str(request["result"]) for request in model_requests())


@pytest.mark.parametrize("command", [CLAUDE, CODEX], ids=lambda command: command[0])
def test_what_a_workers_agent_adds_is_parked(project, checkout, model_requests, command):
    id = project.add(call_add(command[0]), "-t", "night")
    project.run("work", "-t", "night", "--", *command, timeout=WORK_S)
    [item] = project.json("ls", "-t", "night")["items"]
    assert (item["text"], item["state"], item["attributes"]["added_by"]) == (
        "Write the tests",
        "parked",
        str(id),
    )
    assert any("until a person unparks it" in str(request["result"]) for request in model_requests())
