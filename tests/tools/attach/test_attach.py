"""Detached runs, `tabq attach` and the attach socket."""

import json
import os
import signal
import termios

import pytest

from support.outcomes import all_ok, drained

MODES = "\x1b[?1049h\x1b[?1000h\x1b[>1u"
MODES_OFF = b"\x1b[?1000l\x1b[?2004l\x1b[<1u\x1b[?1049l"


def test_a_start_that_fails_says_why(tabq, detached):
    assert "no-such" in tabq.run("run", "-t", "b", "--detach", "--", "no-such", status=2).stderr
    assert "run needs -- COMMAND" in tabq.run("run", "-t", "b", "--detach", status=2).stderr
    tabq.run("run", "--detach", "--", "true", status=4)
    assert "needs a terminal" in tabq.run("attach", status=2).stderr
    assert [tab["tab"] for tab in tabq.json("status")] == ["test"]


@pytest.mark.parametrize("key", ["\x1c", "\x1b[92;5u"])
def test_attach_restores_the_modes_and_the_key_gives_the_terminal_back(tabq, detached, terminal, key):
    detached.call("write", MODES)
    user = terminal(tabq.argv("attach"))
    for mode in (b"\x1b[?1049h", b"\x1b[>1u", b"\x1b[?1000h", b"\x1b[?2004h"):
        user.expect(mode)
    paste = "\x1b[200~a\x1c\x11b\x1b[201~"
    user.type(paste + "c" + key)
    assert user.process.wait() == 0
    user.expect(MODES_OFF)
    assert termios.tcgetattr(user.slave) == user.found_as
    detached.until_read("c")
    assert detached.received() == paste + "c"


def test_attach_ends_with_the_agents_status(tabq, detached, terminal):
    user = terminal(tabq.argv("attach"))
    user.expect("❯")
    detached.send("exit", 7)
    assert user.process.wait() == 7


def test_attach_gives_the_terminal_back_when_the_runner_is_killed(tabq, detached, terminal):
    detached.call("write", MODES)
    user = terminal(tabq.argv("attach"))
    user.expect(b"\x1b[>1u")
    os.kill(tabq.json("why")["owner_pid"], signal.SIGKILL)
    assert user.process.wait() == 1
    user.expect(MODES_OFF)
    user.expect("the runner has gone")


def test_attach_from_inside_the_same_tab_is_refused(tabq):
    tabq.run("run", "--", "tabq", "attach", status=2)
    assert "already inside" in tabq.run("tail").stdout


def test_closing_the_viewer_mid_turn_leaves_the_agent_draining(tabq, detached, connect):
    detached.set(replies=["working"])
    viewer = connect(role="control")
    tabq.add("first")
    tabq.add("second")
    detached.until_prompts(1)
    viewer.close()
    detached.call("say", "done", replies=["working", "done"])
    assert drained(tabq) == all_ok("first", "second")


def test_a_viewer_that_leaves_inside_a_paste_does_not_leave_it_open(detached, connect):
    viewer = connect(role="control")
    viewer.send("K", "\x1b[200~half")
    detached.until_read("half")
    viewer.close()
    detached.until_read("half\x1b[201~")


def test_only_controlling_viewers_type_and_set_the_size(detached, connect):
    watcher = connect(role="watch", columns=20, rows=5)
    assert watcher.until("S") == {"columns": 100, "rows": 30}
    watcher.send("K", "unheard")
    first, second = connect(role="control", columns=120, rows=20), connect(role="control")
    assert watcher.until("S") == {"columns": 120, "rows": 20}
    second.send("S", json.dumps({"columns": 70, "rows": 50}))
    assert watcher.until("S") == {"columns": 70, "rows": 20}
    assert detached.call("facts")["size"] == [70, 20]
    first.send("K", "heard")
    watcher.expect("heard")
    assert detached.received() == "heard"


def test_a_query_gets_one_answer_however_many_view(detached, connect):
    viewers = [connect(role="control"), connect(role="control")]
    for viewer in viewers:
        viewer.until("O")
    detached.call("write", "\x1b[c")
    for number, viewer in enumerate(viewers):
        viewer.expect("\x1b[c")
        viewer.send("K", f"\x1b[?62;22c\x1b[I{number}")
        detached.until_read(f"I{number}")
    assert detached.received() == "\x1b[?1;2c\x1b[I0\x1b[I1"


def test_a_viewer_that_does_not_read_stalls_nothing_and_is_redrawn(tabq, detached, connect):
    slow = connect(role="watch")
    slow.until("O")
    # The emulator skips string sequences quickly, but a viewer must still be sent them.
    detached.call("write", "\x1b_" + "x" * 1000 + "\x1b\\", 4000)
    tabq.add("goes on")
    assert drained(tabq) == all_ok("goes on")
    detached.set(footer="the latest")
    slow.expect("the latest")
    assert len(slow.output) < 2_000_000


def test_ctrl_z_does_not_strand_a_detached_agent(detached, connect):
    viewer = connect(role="control")
    viewer.send("K", "\x1a")
    detached.until_read("\x1a")
    detached.set(footer="awake")
    viewer.expect("awake")


def test_a_foreground_run_can_be_watched_under_a_long_state_path(tabq, connect, terminal):
    tabq.state_dir /= "long" * 40
    tabq.env["TABQ_STATE_DIR"] = str(tabq.state_dir)
    user = terminal(tabq.argv("run", "--", "sh", "-c", "echo ready; read line; exit 3"))
    user.expect("ready")
    viewer = connect(role="watch")
    viewer.expect("ready")
    user.type("\r")
    assert viewer.until("X") == {"status": 3, "killed": False}


def test_bad_frames_are_refused_and_harm_nobody(tabq, detached, connect):
    assert "version 1" in connect(version=2, role="watch").until("E")["message"]
    assert "roles are" in connect(role="boss").until("E")["message"]
    assert "0 columns" in connect(role="control", columns=0, rows=5).until("E")["message"]
    for data, problem in [(b"K\0\0\0\1x", "hello"), (b"H\0\0\0\1{", "bad frame"), (b"GET / HTTP", "limit")]:
        stranger = connect()
        stranger.socket.sendall(data)
        assert problem in stranger.until("E")["message"]
    tabq.add("still here")
    assert drained(tabq) == all_ok("still here")


@pytest.mark.parametrize("key", ["\x11", "\x1b[113;5u"])
def test_the_composer_is_one_viewers_and_holds_the_queue(tabq, detached, connect, key):
    writer, other = connect(role="control"), connect(role="control")
    writer.send("K", key + "early keys")
    tabq.until_hold("editing")
    writer.expect("early keys")
    detached.call("write", "\x1b[c")
    detached.until_read("c")
    writer.send("K", "\r")
    detached.until_prompts(1)
    assert drained(tabq) == all_ok("early keys")
    writer.expect("\x1b[?1049l")
    other.expect("early keys")
    assert b"Queue a prompt" not in other.output
    assert b"\x1b[c" not in writer.output


def test_the_hotkey_can_be_changed_while_the_agent_runs(tabq, detached, connect):
    viewer = connect(role="control")
    tabq.run("set", "compose_key", "ctrl-g")
    tabq.add("after the change")
    drained(tabq)
    viewer.send("K", "\x11\x07")
    viewer.expect("Queue a prompt")
    detached.until_read("\x11")
    assert "\x07" not in detached.received()


def test_a_notification_waits_for_the_end_of_the_agents_sequence(tabq, terminal):
    tabq.env["TMUX"] = "set"
    script = (
        r"printf '\033]7501;state=idle\a\033]7501;state=working\aready\033[3'; read go; printf 1m; read go"
    )
    user = terminal(tabq.argv("run", "--profile", "generic", "--", "sh", "-c", "stty -echo; " + script))
    user.expect(b"ready\x1b[3")
    tabq.run("set", "notify", "echo >told")
    os.mkfifo(tabq.cwd / "told")
    tabq.run("set", "notify_after", "1ms")
    (tabq.cwd / "told").read_text()
    user.type("\r")
    user.expect(b"ready\x1b[31m\x1bPtmux;\x1b\x1b]9;tabq: ")
    user.expect(b"\a\x1b\\\a")
