import pytest

from support.instance import ROOT


@pytest.fixture
def agent(work_agent):
    return work_agent


@pytest.fixture
def claude():
    """The arguments of `tabq work` for a stand-in for Claude Code, which runs each prompt as Python."""
    script = ROOT / "tests/tools/agents/drivers/scripted_claude.py"
    return ["--driver", "claude", "--", "/usr/bin/python3", script]
