"""What `tabq tail` still has after the screen was erased, or the agent or its runner has gone."""

import os
import signal
import time

import pytest

from support.outcomes import drained, stopped
from support.process import TIMEOUT_S


def test_a_restart_keeps_the_last_output_of_an_agent_that_died(tabq):
    tabq.run("run", "--detach", "--", "bash")
    tabq.add("echo panic $((6 * 7)); exit 9")
    assert stopped(tabq) == "exited"
    for _ in range(2):
        tabq.run("run", "--detach")
        lines = tabq.run("tail").stdout.splitlines()
        assert lines.index("panic 42") < lines.index(
            "[tabq: the agent ended here, with status 9, and was started again]"
        )
        assert "tabq tail" in tabq.run("why").stdout
        tabq.run("kill")

    tabq.run("skip")
    tabq.run("run", "--", "echo", "afresh")
    assert tabq.run("tail").stdout == "afresh\n"


def test_a_runner_that_is_killed_leaves_its_output(tabq):
    runner = tabq.start("run", "--", "sh", "-c", "echo last words; exec cat")
    deadline = time.monotonic() + TIMEOUT_S
    # Nothing announces a write of this file.
    while not any(
        b"last words" in kept.read_bytes() for kept in tabq.state_dir.glob("runs/" + "?" * 16 + ".out")
    ):
        assert time.monotonic() < deadline, "the output was never saved"
        time.sleep(0.02)
    os.kill(runner.pid, signal.SIGKILL)
    runner.wait()
    assert tabq.json("tail") == {"tab": "test", "running": False, "exit_status": 137, "text": "last words\n"}


def test_a_full_screen_agents_last_screen_is_kept(tabq):
    tabq.run("run", "--", "printf", r"\033[?1049hits reply\033[?1049lits farewell\n")
    assert tabq.run("tail").stdout == "its reply\nits farewell\n"


def test_a_full_screen_agents_earlier_turns_are_kept(tabq, detached):
    detached.call("write", "\x1b[?1049h")
    for number in range(3):
        detached.set(footer=f"reply {number}")
        tabq.add("next")
        drained(tabq)
    replies = [line.strip() for line in tabq.run("tail").stdout.splitlines() if "reply" in line]
    assert replies == ["reply 0", "reply 1", "reply 2"]


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_clear_in_a_shell_takes_nothing_from_tail(tabq, shell):
    tabq.run("run", "--detach", "--", shell)
    for text in ("seq 50", "clear", "echo after"):
        tabq.add(text)
    drained(tabq)
    lines = tabq.run("tail").stdout.splitlines()
    assert [line for line in lines if line.isdigit() or line == "after"] == [*map(str, range(1, 51)), "after"]
