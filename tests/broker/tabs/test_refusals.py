"""Other versions, namespaces, users, hosts and sandboxes are refused by name, and the data is kept."""

import fcntl
import json
import os
import shutil
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from broker import deny, files, namespaces
from support.process import TIMEOUT_S, kill_and_wait

LAYOUT_VERSION_OFFSET = 8
PID_NAMESPACE_OFFSET = 72


def run_under(prefix, tabq, *args):
    command = [*prefix, *tabq.argv(*args)]
    return subprocess.run(command, env=tabq.env, capture_output=True, text=True, timeout=TIMEOUT_S)


def test_another_layout_is_refused_while_in_use_and_then_set_aside(tabq, attach):
    tabq.add("a")
    handle = attach()
    tabq.kill_broker()
    segment = files.segment(tabq)
    (version,) = struct.unpack_from("I", segment.read_bytes(), LAYOUT_VERSION_OFFSET)
    files.overwrite(segment, LAYOUT_VERSION_OFFSET, struct.pack("I", 99))
    both_sides = f"has layout version 99, and this process has {version}"
    assert both_sides in tabq.run("add", "b", status=1).stderr
    assert both_sides in tabq.run("doctor").stdout

    handle.kill()
    assert tabq.texts() == ["a"]
    assert segment.with_suffix(".ring.old").exists()


def test_another_layout_with_unjournaled_changes_is_not_set_aside_unasked(tabq, attach, stop_broker):
    tabq.add("a")
    client = attach()
    broker = stop_broker()
    client("push unjournaled")
    client.kill()
    kill_and_wait(broker)
    segment = files.segment(tabq)
    files.overwrite(segment, LAYOUT_VERSION_OFFSET, struct.pack("I", 1))
    before = segment.read_bytes()
    said = tabq.run("ls", status=1).stderr
    assert str(segment) in said and "changes that are in no journal" in said and "delete that file" in said
    tabq.add("b", "-t", "other")
    assert segment.read_bytes() == before

    segment.unlink()
    assert tabq.texts() == ["a"]


def test_unjournaled_changes_outlive_the_pid_namespace_that_made_them(tabq, attach, stop_broker):
    client = attach()
    broker = stop_broker()
    client("push unjournaled")
    client.kill()
    kill_and_wait(broker)
    files.overwrite(files.segment(tabq), PID_NAMESPACE_OFFSET, struct.pack("Q", 1))
    assert tabq.texts() == ["unjournaled"]


def test_a_client_in_another_pid_namespace_is_refused(tabq):
    tabq.add("a")
    done = run_under(namespaces.other_pids(), tabq, "add", "b")
    assert done.returncode == 1
    assert f"has PID namespace {os.stat('/proc/self/ns/pid').st_ino}, and this process has " in done.stderr
    assert tabq.texts() == ["a"]


def test_a_tab_outlives_the_pid_namespace_that_made_it(tabq):
    assert run_under(namespaces.other_pids(), tabq, "add", "a").returncode == 0
    assert tabq.texts() == ["a"]


@pytest.mark.parametrize("call", ["socket", "connect"])
@pytest.mark.parametrize("running", [False, True])
def test_a_sandbox_that_denies_sockets_starts_no_broker(tabq, call, running):
    if running:
        tabq.add("a")
    pid = tabq.broker_pid()
    done = run_under([sys.executable, deny.__file__, call], tabq, "add", "b")
    if done.returncode == deny.UNAVAILABLE:
        pytest.skip("this system has no seccomp filter that the test knows")
    assert done.returncode == 1
    assert "sandbox" in done.stderr
    assert tabq.broker_pid() == pid
    assert (tabq.state_dir / "broker.lock").exists() == running


def test_a_second_host_is_refused(tabq):
    tabq.add("a")
    tabq.kill_broker()
    # All that a shared file system shows of another host's broker: its lock, and a socket that is dead here.
    with open(tabq.state_dir / "broker.lock", "w") as lock:
        fcntl.lockf(lock, fcntl.LOCK_EX, 1)
        print("4242 another-boot-id far-host", file=lock, flush=True)
        assert "another host, far-host" in tabq.run("add", "b", status=1).stderr
        assert "process 4242 of another host, far-host" in tabq.run("doctor").stdout
        assert subprocess.run(["tabqd"], env=tabq.env, timeout=TIMEOUT_S).returncode == 1
    assert tabq.texts() == ["a"]


@pytest.fixture
def as_other_user(tabq):
    """Runs a command as another user, who has a home and a copy of the programs that they can reach."""
    prefix = namespaces.other_user()
    home = Path(tempfile.mkdtemp(prefix="tabq-test-", dir="/tmp"))
    home.chmod(0o777)
    for program in ("tabq", "tabqd"):
        shutil.copy(tabq.program.with_name(program), home)
        (home / program).chmod(0o755)

    def run(*command, **env):
        env = {"PATH": f"{home}:/usr/bin:/bin", "HOME": str(home), "TABQ_TAB": "test", **env}
        return subprocess.run(
            [*prefix, *command], env=env, cwd=home, capture_output=True, text=True, timeout=TIMEOUT_S
        )

    run.home = home
    yield run
    run("tabq", "drop", "--force")
    run("tabq", "broker", "stop")
    run("rm", "-rf", ".local")
    shutil.rmtree(home)


def test_two_users_neither_block_nor_read_each_other(tabq, as_other_user):
    mine = as_other_user.home / "mine"
    tabq.env["TABQ_STATE_DIR"] = str(mine)
    del tabq.env["TABQ_RUNTIME_DIR"]
    tabq.add("mine")
    assert as_other_user("tabq", "add", "theirs").returncode == 0
    assert [item["text"] for item in json.loads(as_other_user("tabq", "ls", "--json").stdout)["items"]] == [
        "theirs"
    ]
    assert tabq.texts() == ["mine"]

    refused = as_other_user("tabq", "ls", TABQ_STATE_DIR=str(mine))
    assert refused.returncode == 1
    assert "belongs to user" in refused.stderr
    assert "belongs to user" in as_other_user("tabq", "doctor", TABQ_STATE_DIR=str(mine)).stdout
    theirs = {"TABQ_STATE_DIR": str(as_other_user.home / ".local/state/tabq")}
    assert tabq.run("ls", env=theirs, status=1).stdout == ""
    for folder in (mine, tabq.json("broker", "status")["runtime_dir"]):
        assert "Permission denied" in as_other_user("ls", folder).stderr
    tabq.run("drop", "--force")
    tabq.run("broker", "stop")
