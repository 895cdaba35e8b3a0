"""Fixtures for every pytest suite."""

import pytest

from support.instance import Instance
from support.work import Agent, Repository


@pytest.fixture
def tabq(tmp_path):
    """An instance of tabq that shares nothing with the user's or with another test's."""
    instance = Instance(tmp_path)
    yield instance
    instance.close()


@pytest.fixture
def repo(tabq):
    """Makes the instance's working directory a git repository with one commit."""
    return Repository(tabq)


@pytest.fixture
def work_agent(tabq):
    """A scripted agent for `tabq work`."""
    scripted = Agent(tabq)
    yield scripted
    scripted.close()
