"""The folders that an instance is given."""

import stat

import pytest


@pytest.mark.parametrize("variable", ["TABQ_STATE_DIR", "TABQ_RUNTIME_DIR"])
def test_a_shared_folder_is_refused_and_left_open(tabq, tmp_path, variable):
    shared = tmp_path / "shared"
    shared.mkdir()
    shared.chmod(0o1777)
    result = tabq.run("add", "-t", "web", "x", env={variable: str(shared)}, status=1)
    assert "all users share" in result.stderr
    assert stat.S_IMODE(shared.stat().st_mode) == 0o1777
