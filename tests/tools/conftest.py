"""Fixtures that put a scripted agent, and a person at its terminal, around `tabq run`."""

import contextlib
import subprocess

import pytest

from support.agent_control import AgentControl
from support.instance import ROOT
from support.pty_user import Terminal
from support.tmux import Pane


@pytest.fixture
def terminal(tabq):
    """Starts a command on a terminal, in the instance's environment."""
    with contextlib.ExitStack() as stack:
        yield lambda command, **options: stack.enter_context(
            Terminal(command, env=tabq.env, cwd=tabq.cwd, **options)
        )


@pytest.fixture
def pane(tabq):
    """Starts a shell command in a tmux of its own."""
    with contextlib.ExitStack() as stack:
        yield lambda command, **options: stack.enter_context(
            contextlib.closing(Pane(tabq, command, **options))
        )


@pytest.fixture
def agent(tabq):
    """A scripted agent that is not started yet, on a tab with boot_grace and spacing turned off."""
    tabq.run("set", "boot_grace", "0")
    tabq.run("set", "spacing", "0")
    with contextlib.closing(AgentControl()) as control:
        yield control


@pytest.fixture
def start(tabq, terminal, agent):
    """Runs the scripted agent, and returns its terminal once the agent is idle, unless `boot` is false."""

    def run(profile="claude", *, boot=True, answers=None, **attributes):
        user = terminal(tabq.argv("run", "--profile", profile, "--", *agent.command), answers=answers)
        agent.connect()
        agent.set(**attributes)
        if boot:
            agent.say("idle")
            tabq.until(lambda ls: ls["hold"] not in ("no-agent", "booting", "unknown-screen"))
        return user

    return run


@pytest.fixture(params=["claude", "generic"])
def profile(request):
    """One profile that reads the screen, and one that infers a draft from the user's keys."""
    return request.param


@pytest.fixture
def busy_tab(tabq):
    """Runs support/busy_tab, and returns `ls --json` once the tab is in the state that it describes."""
    script = [ROOT / "tests/support/busy_tab", "test"]
    work = subprocess.Popen(script, env=tabq.env, cwd=tabq.cwd, stdin=subprocess.DEVNULL)
    try:
        wanted = {(5, "working"), (6, "working"), (7, "asking")}
        yield tabq.until(lambda ls: {(each["item"], each["activity"]) for each in ls["workers"]} == wanted)
    finally:
        work.terminate()
        work.wait()
