"""Fixtures for every pytest suite."""

import pytest

from support.instance import Instance


@pytest.fixture
def tabq(tmp_path):
    """An instance of tabq that shares nothing with the user's or with another test's."""
    instance = Instance(tmp_path)
    yield instance
    instance.close()
