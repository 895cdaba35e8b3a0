"""Full and failing disks, a full tmpfs, and a lock that is not let go."""

import contextlib
import subprocess

import pytest

from broker import files


def fill(disk):
    with contextlib.suppress(OSError), open(disk / "filler", "wb", buffering=0) as filler:
        while True:
            filler.write(bytes(4096))


def test_a_full_tmpfs_is_an_error_until_there_is_room(tabq, small_disk, attach):
    tabq.env["TABQ_RUNTIME_DIR"] = str(small_disk)
    handle = attach()
    tabq.add("a")
    fill(small_disk)
    big = "x" * 500_000
    assert str(small_disk.name) in tabq.run("add", "-t", "new", "b", status=1).stderr
    assert "room" in tabq.run("add", "-", input=big, status=1).stderr
    assert any("room" in handle("fill 3000") for _ in range(200))
    assert "0 MiB free" in tabq.run("doctor").stdout
    assert tabq.run("pop").stdout == "a"
    tabq.run("clear")

    (small_disk / "filler").unlink()
    tabq.add(big)
    tabq.add("b", "-t", "new")
    assert tabq.texts() == [big]


@pytest.mark.parametrize("restart", [False, True])
def test_a_full_disk_fails_the_sync_until_there_is_room(tabq, small_disk, restart):
    tabq.state_dir = small_disk / "state"
    tabq.env["TABQ_STATE_DIR"] = str(tabq.state_dir)
    tabq.add("a")
    fill(small_disk)
    if restart:
        tabq.kill_broker()
    big = "x" * 500_000
    for text in (big, "b"):
        assert "No space left" in tabq.run("add", "-", input=text, status=1).stderr
    assert "No space left" in tabq.run("add", "-t", "new", "c", status=1).stderr
    assert "No space left" in tabq.run("doctor").stdout

    (small_disk / "filler").unlink()
    tabq.add("c")
    tabq.add("c", "-t", "new")
    files.reboot(tabq)
    assert tabq.texts() == ["a", big, "b", "c"]


def test_what_a_starting_broker_logs_is_no_failed_start(tabq):
    tabq.add("a")
    tabq.kill_broker()
    with_no_room = ["prlimit", "--fsize=0", *tabq.argv("broker", "start")]
    started = subprocess.run(with_no_room, env=tabq.env, capture_output=True, text=True)
    assert (started.returncode, started.stderr) == (0, "")


def test_a_failed_fdatasync_holds_the_tab_until_a_new_file_is_written(tabq, faults):
    tabq.run("set", "boot_grace", "0s")
    tabq.run("pause")
    tabq.start("run", "--profile", "generic", "--", "sh", "-c", "tabq report idle; exec cat")
    tabq.until_hold("paused")
    head = files.journal(tabq).read_bytes()[:24]
    (faults / "fail-sync").touch()
    for text in ("a", "b"):
        assert "Input/output error" in tabq.run("add", text, status=1).stderr
    tabq.until_hold("disk")

    (faults / "fail-sync").unlink()
    tabq.until_hold("paused")
    assert files.journal(tabq).read_bytes()[:24] != head
    files.reboot(tabq)
    assert tabq.texts() == ["a", "b"]


@pytest.mark.parametrize("restart", [False, True])
def test_a_stopped_lock_holder_is_named_and_holds_up_no_other_tab(tabq, attach, restart):
    holder = attach()
    holder("push a")
    holder.stop_in_lock(files.segment(tabq))
    if restart:
        tabq.kill_broker()
    named = f"process {holder.process.pid} holds its lock"
    assert named in tabq.run("add", "b", status=1).stderr
    assert named in tabq.run("doctor").stdout
    tabq.add("elsewhere", "-t", "other")
    assert b"elsewhere" in files.journal(tabq, "other").read_bytes()

    holder.resume()
    tabq.add("c")
    files.reboot(tabq)
    assert tabq.texts() == ["a", "c"]
