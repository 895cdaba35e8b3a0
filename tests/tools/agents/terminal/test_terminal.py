"""The runner is invisible to the agent and to its user, and leaves their terminal as it found it."""

import os
import re
import select
import signal
import termios
from pathlib import Path

import pytest

from support.outcomes import all_ok, drained, stopped
from support.process import TIMEOUT_S

MODES_ON = "\x1b[?1049h\x1b[?1000;1006h\x1b[?25l\x1b[>1u"
MODES_OFF = b"\x1b[?25h\x1b[?1000l\x1b[?1006l\x1b[?2004l\x1b[<1u\x1b[?1049l"
STATUS_QUERY = "\x1b]7501;?\a"


def test_bytes_pass_unchanged_both_ways(agent, start):
    user = start()
    sent = "é日\x1b[97;5u\x1b]11;rgb:00/00/00\a\x1b[<0;1;1M\x13\x1c\x1b"
    user.type(sent)
    agent.until_read(sent)
    assert agent.received() == sent
    shown = "\x1b_Gi=1\x1b\\\x1b]52;c;" + "QUJD" * 9000 + "\a\n日"
    agent.call("write", shown)
    user.expect(shown.encode())


def test_the_agent_knows_its_tab_and_follows_a_resize(tabq, agent, start):
    del tabq.env["TABQ_TAB"]
    user = start(boot=False)
    facts = agent.call("facts")
    assert (facts["env"]["TABQ_TAB"], facts["env"]["TABQ_STATE_DIR"]) == ("work", str(tabq.state_dir))
    assert facts["size"] == [100, 30]
    user.resize(61, 19)
    # Any thread of the runner may take the signal, so keys can pass it.
    typed = ""
    while (size := agent.call("facts")["size"]) == [100, 30]:
        typed += "x"
        user.type("x")
        agent.until_read(typed)
    assert size == [61, 19]


def test_the_status_query_gets_one_answer_when_the_terminal_answers_too(agent, start):
    start(answers={STATUS_QUERY.encode(): STATUS_QUERY.encode()})
    agent.call("write", STATUS_QUERY + "\x1b[c")
    agent.until_read("c")
    assert agent.received() == STATUS_QUERY + "\x1b[?62;22c"


def test_headless_it_answers_queries_in_order(tabq, agent):
    tabq.start("run", "--", *agent.command)
    agent.connect()
    agent.call("write", "\x1b[5;7H\x1b[6n" + STATUS_QUERY + "\x1b[c")
    agent.until_read("c")
    assert agent.received() == "\x1b[5;7R" + STATUS_QUERY + "\x1b[?1;2c"


@pytest.mark.parametrize(("victim", "number"), [("agent", signal.SIGKILL), ("runner", signal.SIGTERM)])
def test_the_terminal_is_left_as_it_was_found(agent, start, victim, number):
    user = start()
    agent.call("write", MODES_ON)
    assert termios.tcgetattr(user.slave) != user.found_as
    os.kill(agent.call("facts")["pid"] if victim == "agent" else user.process.pid, number)
    assert user.process.wait() == 128 + number
    user.expect(MODES_OFF)
    assert termios.tcgetattr(user.slave) == user.found_as


def test_a_killed_runner_takes_its_agent_along_and_the_turn_is_exited(tabq, agent, start):
    user = start(replies=["working"])
    tabq.add("first")
    agent.until_prompts(1)
    ended = os.pidfd_open(agent.call("facts")["pid"])
    user.process.kill()
    assert select.select([ended], [], [], TIMEOUT_S)[0]
    os.close(ended)
    assert stopped(tabq) == "exited"


def test_ctrl_z_brings_the_shell_back_and_fg_the_agent(tabq, agent, terminal):
    tabq.env["PS1"] = "shell> "
    user = terminal(["bash", "--norc"])
    user.type(" ".join(tabq.argv("run", "--profile", "claude", "--", *agent.command)) + "\r")
    agent.connect()
    agent.say("idle")
    tabq.until_hold(None)
    user.press("\x1a", "Stopped")
    tabq.add("queued")
    since = user.mark()
    user.press("echo $((6 * 7))\r", "42")
    assert b"queued" not in user.output[since:]
    assert tabq.json("ls")["hold"] == "unknown-screen"
    user.type("fg\r")
    assert drained(tabq) == all_ok("queued")
    user.process.send_signal(signal.SIGHUP)


def test_a_second_runner_and_a_missing_program_are_refused(tabq, start):
    assert "no-such-agent" in tabq.run("run", "--", "no-such-agent", status=2).stderr
    start()
    tabq.run("run", "--", "touch", "started", status=4)
    assert not (tabq.cwd / "started").exists()


def test_a_runner_stays_small(tabq, agent, start):
    user = start()
    agent.call("write", "a line of output\r\n", 200_000)
    tabq.add("after the flood")
    drained(tabq)
    status = Path(f"/proc/{user.process.pid}/status").read_text()
    if "libasan" in (maps := Path(f"/proc/{user.process.pid}/maps").read_text()) or "libtsan" in maps:
        pytest.skip("a sanitizer has memory of its own")
    assert int(re.search(r"VmHWM:\s*(\d+) kB", status)[1]) < 15_000
