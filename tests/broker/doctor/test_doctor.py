"""tabq doctor. The tests of each kind of trouble also check what it says of that."""

import os
import signal

import pytest

from broker import files


def of_instance(report):
    """What it says of logging out depends on the session that runs the tests."""
    return [each for each in report["findings"] if each["subject"] != "logout"]


def problems(report):
    return [
        (each["level"], each["subject"], each["tab"]) for each in of_instance(report) if each["level"] != "ok"
    ]


def contents(*folders):
    return {path: path.read_bytes() for folder in folders for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(params=["running", "absent"])
def broker(request, tabq):
    """Leaves the instance with a broker or with none, and returns its pid."""

    def settle():
        tabq.run("broker", "start" if request.param == "running" else "stop")
        return tabq.broker_pid()

    return settle


def test_it_makes_nothing_in_a_new_instance(tabq):
    assert problems(tabq.json("doctor", "--salvage")) == []
    assert not tabq.state_dir.exists()


def test_it_covers_all_tabs_and_changes_no_journal(tabq, broker):
    tabq.add("a")
    tabq.add("b", "-t", "Two words")
    tabq.run("broker", "stop")
    tabq.delete_segments()
    tabq.run("ls")
    pid = broker()
    before = contents(tabq.state_dir)
    report = tabq.json("doctor", "--salvage")
    assert (report["damaged"], problems(report)) == (False, [])
    assert [(each["subject"], each["tab"]) for each in of_instance(report)] == [
        ("versions", None),
        ("state directory", None),
        ("journal directory", None),
        ("runtime directory", None),
        ("broker", None),
        ("journal", "test"),
        ("ring", "test"),
        ("journal", "Two words"),
        ("ring", "Two words"),
        ("lock", None),
    ]
    assert contents(tabq.state_dir) == before
    assert tabq.broker_pid() == pid


def test_it_reports_open_permissions_and_leaves_them(tabq):
    tabq.add("a")
    tabq.state_dir.chmod(0o755)
    assert f"fix: chmod 700 {tabq.state_dir}\n" in tabq.run("doctor").stdout
    assert tabq.state_dir.stat().st_mode & 0o777 == 0o755


def test_it_reports_a_state_directory_that_is_a_file(tabq):
    tabq.state_dir.touch()
    assert "is not a directory" in tabq.run("doctor").stdout


def test_it_names_a_stopped_broker(tabq):
    tabq.add("a")
    pid = tabq.broker_pid()
    os.kill(pid, signal.SIGSTOP)
    try:
        assert f"kill -CONT {pid}" in tabq.run("doctor").stdout
    finally:
        os.kill(pid, signal.SIGCONT)


def test_it_reports_a_tabqd_of_another_version_or_with_no_report(tabq):
    fake = tabq.cwd / "tabqd"
    fake.write_text("""#!/bin/sh\necho '{"version": "9.9", "findings": []}'\n""")
    fake.chmod(0o755)
    assert problems(tabq.json("doctor", env={"TABQ_BROKER": str(fake)})) == [("warning", "versions", None)]
    assert "no report" in tabq.run("doctor", env={"TABQ_BROKER": "false"}, status=1).stderr


def test_salvage_keeps_the_rest_and_the_old_file_and_says_what_was_lost(tabq, broker):
    for text in ("first", "second", "third"):
        last = tabq.add(text)
    tabq.add("fine", "-t", "other")
    files.reboot(tabq)
    files.corrupt(files.journal(tabq), "second")
    damaged = files.journal(tabq).read_bytes()
    pid = broker()
    report = tabq.json("doctor", status=1)
    assert (report["damaged"], problems(report)) == (True, [("damaged", "journal", "test")])

    kept = files.journal(tabq).with_suffix(".journal.damaged")
    told = tabq.run("doctor", "--salvage").stdout
    assert "and item 2;" in told
    assert str(kept) in told
    assert kept.read_bytes() == damaged
    assert tabq.broker_pid() == pid
    assert problems(tabq.json("doctor")) == []
    for _ in range(2):
        assert tabq.texts() == ["first", "third"]
        assert tabq.json("ls")["paused"]
        assert "salvaged" in tabq.run("why").stdout
        files.reboot(tabq)
    assert tabq.add("new") == last + 1
    assert not tabq.json("ls", "-t", "other")["paused"]


def test_salvage_uses_no_id_again_however_much_is_lost(tabq):
    tabq.add("kept")
    last = tabq.add("popped")
    for lost in ("the last commit", "all", "all again"):
        files.reboot(tabq)
        journal = files.journal(tabq)
        start = files.records(journal)[-3].start if lost == "the last commit" else 0
        files.overwrite(journal, start, b"?" * (files.records(journal)[-1].start - start if start else 4096))
        tabq.run("doctor", "--salvage")
        assert tabq.json("ls")["tab"] == "test"
        assert tabq.texts() == (["kept"] if start else [])
        last, before = tabq.add("new"), last
        assert last > before
    assert len(list(journal.parent.glob("*.damaged*"))) == 3


def test_salvage_writes_a_damaged_journal_again_from_its_ring(tabq, broker):
    tabq.add("first")
    broker()
    files.corrupt(files.journal(tabq), "first")
    tabq.run("doctor", status=1)
    assert "nothing is lost" in tabq.run("doctor", "--salvage").stdout
    files.reboot(tabq)
    assert tabq.texts() == ["first"]
    assert not tabq.json("ls")["paused"]


def test_salvage_rebuilds_a_ring_that_only_the_checker_faults(tabq, broker):
    text = "x" * 12345
    tabq.add(text)
    broker()
    # The tab's count of bytes, which no call checks.
    segment = files.segment(tabq)
    files.overwrite(segment, segment.read_bytes().index(len(text).to_bytes(8, "little")), b"\1")
    assert problems(tabq.json("doctor", status=1)) == [("damaged", "ring", "test")]
    assert problems(tabq.json("doctor", "--salvage")) == [("mended", "ring", "test")]
    assert tabq.texts() == [text]
