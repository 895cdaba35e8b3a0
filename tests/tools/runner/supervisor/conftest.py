"""`tabq work` around the scripted agent, in a scratch repository."""

import subprocess

import pytest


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
