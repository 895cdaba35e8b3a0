"""`tabq work` around the scripted agent, in a scratch repository."""

import contextlib
import subprocess

import pytest

from support.commands import Inbox


@pytest.fixture
def agent(repo, work_agent):
    return work_agent


@pytest.fixture
def work(tabq, agent):
    """Starts `tabq work OPTIONS` with its output on pipes."""

    def start(*options, **popen):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return tabq.start("work", *options, "--", agent.path, **{**pipes, **popen})

    return start


@pytest.fixture
def inbox(tabq, tmp_path):
    with contextlib.closing(Inbox(tmp_path)) as notifications:
        tabq.run("set", "notify", notifications.command)
        yield notifications
