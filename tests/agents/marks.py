"""Shared by the real agents' tests: how long an agent may take to start, and a mark that picks agents."""

import pytest

BOOT_S = 120


def only(*names):
    return pytest.mark.parametrize("name", names)
