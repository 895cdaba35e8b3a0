import pytest

from support.work import CLAUDE


@pytest.fixture
def agent(work_agent):
    return work_agent


@pytest.fixture
def claude():
    """The arguments of `tabq work` for a stand-in for Claude Code, which runs each prompt as Python."""
    return CLAUDE
