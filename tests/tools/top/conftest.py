"""Agents for the tests of top and the composer, and a person at top."""

import contextlib
import re
import subprocess

import pytest

from support.instance import ROOT
from support.tmux import Pane
from support.work import SCRIPTED_CLAUDE

# The agent starts a turn for each line. The test ends the turn, with `tabq report`.
SCRIPT = 'echo "I am the agent"; tabq report idle; while read -r line; do tabq report working; done'


@pytest.fixture
def start_agent(tabq):
    def start(tab="test"):
        for key in ("boot_grace", "spacing"):
            tabq.run("set", "-t", tab, key, "0s")
        runner = tabq.start("run", "-t", tab, "--profile", "generic", "--", "sh", "-c", SCRIPT)
        tabq.until(lambda ls: ls["hold"] not in ("no-agent", "booting"), "-t", tab)
        return runner

    return start


class Top(Pane):
    """`tabq top` under a driven clock, with which what appears stays new until look()."""

    def __init__(self, tabq, clock, command="tabq top", **options):
        super().__init__(tabq, command, **options)
        self._clock = clock

    def look(self, *texts):
        """Waits for the texts, and then for as long as top wants a person to look before a key acts."""
        screen = self.shows(*texts)
        self._clock.advance(1)
        return screen

    def confirm(self, key, *texts):
        """Presses a key that asks first, and says yes once the texts are shown."""
        self.press(key)
        # A sentence may wrap at any space.
        self.until(lambda screen: all(text in " ".join(screen.split()) for text in texts))
        self.look("n back")
        self.press("y")

    def choose(self, id):
        """Moves the review's cursor to that item."""
        # The screen can be read half drawn, so the order of the ids says how far to go.
        self.press("Home")
        screen = self.until(
            lambda screen: " 1 of " in screen and re.search(rf"^[ ›]+{id}  [a-z]", screen, re.M)
        )
        ids = [int(each) for each in re.findall(r"^[ ›]+(\d+)  [a-z]", screen, re.M)]
        for _ in range(ids.index(id)):
            self.press("Down")
        self.shows(f" {ids.index(id) + 1} of ", f"› {id} ")


@pytest.fixture
def clock(tabq):
    return tabq.drive_clock()


@pytest.fixture
def open_top(tabq, clock):
    with contextlib.ExitStack() as stack:
        yield lambda *command, **options: stack.enter_context(
            contextlib.closing(Top(tabq, clock, *command, **options))
        )


@pytest.fixture
def night(tabq, clock):
    """Runs support/finished_night to its end."""
    script = [ROOT / "tests/support/finished_night", "test"]
    work = subprocess.Popen(script, env=tabq.env, cwd=tabq.cwd, stdin=subprocess.DEVNULL)
    try:
        tabq.until(lambda ls: any(worker["activity"] == "limited" for worker in ls["workers"]))
        clock.advance(5)
        tabq.until(
            lambda ls: {item["id"] for item in ls["items"]} == {5, 8} and ls["questions"] and ls["set_aside"]
        )
        yield
    finally:
        work.terminate()
        work.wait()


@pytest.fixture
def claude(tabq, repo):
    """Starts `tabq work --follow` with an agent that runs each prompt as Python: see scripted_claude.py."""
    agent = tabq.home / "claude"
    agent.write_text(f'#!/bin/sh\nexec /usr/bin/python3 "{SCRIPTED_CLAUDE}"\n')
    agent.chmod(0o755)
    return lambda *options: tabq.start("work", "--follow", *options, "--", agent, stdout=subprocess.DEVNULL)
