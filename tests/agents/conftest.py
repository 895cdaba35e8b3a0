"""Fixtures for the real agents. Only tests/agents/run starts these tests, inside isolate."""

import contextlib
import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from support.pty_user import Terminal

TERMINAL_REPLIES = re.compile(rb"\x1b\[\?62;22c|\x1b\[1;1R|\x1b\]7501;\?(\x07|\x1b\\)")


@pytest.fixture(params=["claude", "codex", "pi", "gemini", "opencode"])
def name(request):
    return request.param


@pytest.fixture
def project(tabq):
    """The `tabq` fixture, in a git repository that a real agent can work in."""
    tabq.env["ISOLATED_AGENTS"] = os.environ["ISOLATED_AGENTS"]
    subprocess.run(["git", "init", "-q"], cwd=tabq.cwd, check=True)
    (tabq.cwd / "README.md").write_text("A file for @ to complete.\n")
    return tabq


@pytest.fixture
def model_prompts():
    """A function that returns the prompts that the mock model has received during this test."""
    log = Path(os.environ["MOCK_LOG"])
    log.write_text("")
    return lambda: [
        request["prompt"].strip(" ")
        for request in map(json.loads, log.read_text().splitlines())
        if request["prompt"] is not None
    ]


@pytest.fixture
def start(project, name):
    """Runs the agent on a terminal. With `log_input`, script(1) logs its input, which received() reads."""
    input_log = project.home / "input"
    wrapper = project.home / name
    wrapper.write_text(f'#!/bin/sh\nexec script --quiet --flush --log-in {input_log} --command "{name} $*"\n')
    wrapper.chmod(0o755)
    with contextlib.ExitStack() as stack:

        def run(*args, log_input=False):
            command = project.argv("run", "--", wrapper if log_input else name, *args)
            user = stack.enter_context(Terminal(command, env=project.env, cwd=project.cwd))
            user.received = lambda: TERMINAL_REPLIES.sub(
                b"", input_log.read_bytes().partition(b"\n")[2]
            ).decode()
            return user

        yield run
