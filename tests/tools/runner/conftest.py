"""What the tests of `tabq run` and `tabq work` share."""

import contextlib

import pytest

from support.commands import Inbox


@pytest.fixture
def inbox(tabq, tmp_path):
    with contextlib.closing(Inbox(tmp_path)) as notifications:
        tabq.run("set", "notify", notifications.command)
        yield notifications
