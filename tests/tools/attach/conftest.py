"""Fixtures for agents that outlive their terminal."""

import contextlib

import pytest

from support.attach_client import AttachClient
from support.tmux import Pane


@pytest.fixture(autouse=True)
def no_agent_is_left(tabq):
    yield
    for tab in tabq.json("status", status=None):
        tabq.run("set", "-t", tab["tab"], "autostart", "false")
        tabq.run("kill", "-t", tab["tab"])


@pytest.fixture
def detached(tabq, agent):
    """The scripted agent, detached and idle."""
    tabq.run("run", "--detach", "--profile", "claude", "--", *agent.command)
    agent.connect()
    agent.say("idle")
    tabq.until_hold(None)
    return agent


@pytest.fixture
def connect(tabq):
    """Connects to the attach socket with these fields in the hello."""
    with contextlib.ExitStack() as stack:
        yield lambda **hello: stack.enter_context(contextlib.closing(AttachClient(tabq, hello)))


@pytest.fixture
def tmux(tabq):
    """Runs a shell command in a real tmux."""
    with contextlib.ExitStack() as stack:
        yield lambda command, size=(100, 30): stack.enter_context(
            contextlib.closing(Pane(tabq, command, *size))
        )
