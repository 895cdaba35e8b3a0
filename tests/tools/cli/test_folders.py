"""The folders that an instance is given."""

import os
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


LOOKALIKES = [
    "prompts/review.md",
    "prompts/2024-01.md",
    "runs/train.out",
    "runs/0123456789abcdef.out",
    "tabs/notes.new",
    "tabs/notes.full",
    "tabs/notes.journal",
    "tabs/notes.journal.new",
    "launch/start.sh",
]


def test_the_users_own_files_and_permissions_are_left_alone(tabq):
    own = [tabq.state_dir / name for name in LOOKALIKES] + [tabq.runtime_dir / "cache.new"]
    for file in own:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.parent.chmod(0o755)
        file.write_text("mine")
        os.utime(file, (1, 1))
    tabq.state_dir.chmod(0o755)
    folders = {tabq.state_dir, *(file.parent for file in own)}

    for key in ("boot_grace", "spacing"):
        tabq.run("set", key, "0s")
    tabq.add("a prompt", "--as-file")
    agent = "tabq report idle; read -r line; echo got it; tabq report working; tabq report done"
    tabq.run("run", "--profile", "generic", "--", "sh", "-c", agent)
    assert [turn["outcome"] for turn in tabq.json("log")] == ["ok"]
    made = [file for file in tabq.state_dir.rglob("*") if file not in own and file not in folders]
    open_to_others = [file.name for file in made if file.stat().st_mode & 0o077]

    # A new broker deletes expired files at once. When tabq's own has gone, that has happened.
    (kept,) = (file for file in made if file.suffix == ".out")
    os.utime(kept, (1, 1))
    while kept.exists():
        tabq.run("broker", "stop")
        tabq.run("broker", "start")
    tabq.run("doctor", "--salvage", status=None)
    tabq.run("drop", "--force")

    assert [file.name for file in own if not file.exists() or file.read_text() != "mine"] == []
    assert {stat.S_IMODE(folder.stat().st_mode) for folder in folders} == {0o755}
    assert open_to_others == []
    assert tabq.json("status") == []


@pytest.mark.parametrize("name", ["runtime", "broker.log", "broker.lock", "broker.sock", "bell.sock"])
def test_a_folder_whose_file_would_be_overwritten_is_refused(tabq, name):
    tabq.state_dir.mkdir()
    (tabq.state_dir / name).write_text("mine")
    assert f"tabq did not make {tabq.state_dir / name}" in tabq.run("add", "x", status=1).stderr
    assert {file.name: file.read_text() for file in tabq.state_dir.iterdir()} == {name: "mine"}
