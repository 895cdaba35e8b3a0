"""What the tests of the real agents share."""

import pytest

BOOT_S = 120


def only(*names):
    return pytest.mark.parametrize("name", names)
