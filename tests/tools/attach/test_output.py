"""tail, kill, --record, why --screen and status --line."""

import json
import os
import select
import subprocess

import pytest

from support.outcomes import stopped
from support.process import TIMEOUT_S, Lines


def test_tail_prints_plain_text_until_its_time_is_up(tabq):
    tabq.run("run", "--", "sh", "-c", r"seq 50; printf '\033[31mred\033[m %0150d\n' 0; exit 5", status=5)
    lines = [*map(str, range(1, 51)), "red " + "0" * 150]
    assert tabq.run("tail").stdout.splitlines() == lines
    last = {"tab": "test", "running": False, "exit_status": 5, "text": f"50\n{lines[-1]}\n"}
    assert tabq.json("tail", "-n", 2) == last
    assert tabq.run("tail", "-f", "-n", 1).stdout == lines[-1] + "\n"

    (kept,) = (tabq.state_dir / "runs").iterdir()
    os.utime(kept, (1, 1))
    assert "no output" in tabq.run("tail", status=1).stderr
    # A broker deletes expired files in its first maintenance pass, unless it is stopped before that.
    while kept.exists():
        tabq.run("broker", "stop")
        tabq.run("ls")


def test_no_output_is_kept_if_the_tab_says_so_or_is_dropped(tabq):
    tabq.run("run", "--", "echo", "secret")
    tabq.run("drop")
    tabq.run("set", "keep_output", "0")
    tabq.run("run", "--", "echo", "secret")
    assert not list((tabq.state_dir / "runs").iterdir())


def test_tail_follows_without_losing_or_repeating_a_line(tabq):
    os.mkfifo(tabq.cwd / "gate")
    tabq.run("run", "--detach", "--", "sh", "-c", "echo first; cat gate; seq 30000")
    follow = tabq.start("tail", "-f", stdout=subprocess.PIPE)
    lines = Lines(follow.stdout)
    assert lines.next() == "first"
    assert tabq.json("tail")["running"]
    (tabq.cwd / "gate").write_text("")
    assert list(iter(lines.next, None)) == [str(number) for number in range(1, 30001)]
    assert follow.wait() == 0


def test_kill_ends_all_that_the_agent_started_and_nothing_of_other_tabs(tabq, connect):
    os.mkfifo(tabq.cwd / "pid")
    daemon = "setsid -f sh -c 'trap \"\" TERM HUP; echo $$ >pid; exec sleep 100'"
    tabq.run(
        "run", "--detach", "--", "sh", "-c", f"{daemon}; read go; tabq run -t b --detach -- cat; exec cat"
    )
    ended = os.pidfd_open(int((tabq.cwd / "pid").read_text()))
    viewer = connect(role="control")
    viewer.send("K", "\r")
    viewer.expect("see it with `tabq attach")
    tabq.run("kill")
    assert select.select([ended], [], [], 0)[0]
    os.close(ended)
    assert viewer.until("X")["killed"]
    assert {tab["tab"]: tab["hold"] for tab in tabq.json("status")} == {"test": "no-agent", "b": "booting"}
    assert "no agent was running" in tabq.run("kill").stderr


def test_kill_stops_the_item_in_its_turn(tabq, detached):
    detached.set(replies=["working"])
    tabq.add("cut off")
    detached.until_prompts(1)
    tabq.run("kill")
    assert stopped(tabq) == "exited"


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_kill_stops_a_shells_item_as_exited(tabq, connect, shell):
    tabq.run("run", "--detach", "--", shell)
    # A shell that outlives the signals goes on to report its command's death.
    tabq.add("trap : HUP TERM; sh -c 'echo $((6 * 7)); exec sleep 600'")
    connect(role="watch").expect("42\r\n")
    tabq.run("kill")
    assert stopped(tabq) == "exited"


def test_what_an_agent_says_as_it_is_killed_is_no_outcome(tabq, connect):
    script = r"""say() { printf '\033]7501;state=%s\007' $1; }; trap 'say done; exit' TERM HUP
        say idle; read prompt; say working; echo begun; sleep 600 & wait"""
    tabq.run("set", "boot_grace", "0")
    tabq.run("run", "--detach", "--", "sh", "-c", script)
    tabq.add("cut off")
    connect(role="watch").expect("begun")
    tabq.run("kill")
    assert stopped(tabq) == "exited"


def test_kill_ends_a_suspended_run(tabq, agent, terminal):
    user = terminal(["bash", "--norc"])
    user.type(" ".join(tabq.argv("run", "--", *agent.command)) + "\r")
    agent.connect()
    ended = os.pidfd_open(agent.call("facts")["pid"])
    user.press("\x1a", "Stopped")
    assert "suspended" in tabq.run("tail", status=1).stderr
    tabq.run("kill")
    assert select.select([ended], [], [], TIMEOUT_S)[0]
    os.close(ended)
    tabq.until_hold("no-agent")
    user.process.kill()


def test_a_recording_plays_back_as_what_the_runner_saw(tabq, agent, connect):
    assert "cannot record" in tabq.run("run", "--record", "no/dir.cast", "--", "true", status=2).stderr
    tabq.run("run", "--detach", "--record", "run.cast", "--profile", "claude", "--", *agent.command)
    agent.connect()
    agent.say("idle")
    agent.call("write", "日" * 20_000)
    connect(role="control", columns=60, rows=20).send("K", "a draft")
    tabq.until_hold("draft")
    why = tabq.run("why", "--screen").stdout
    assert "a draft\n" + "─" * 20 in why
    assert "draft" in why.rsplit("─", 1)[1]
    tabq.run("kill")

    header, *events = map(json.loads, (tabq.cwd / "run.cast").read_text().splitlines())
    assert (header["width"], header["height"]) == (100, 30)
    assert [data for _, code, data in events if code != "o"] == ["60x20"]
    assert "日" * 20_000 in "".join(data for _, code, data in events if code == "o")
    assert tabq.run("inspect", "--profile", "claude", "run.cast").stdout == "draft\n"
    assert "no agent runs" in tabq.run("why", "--screen", status=1).stderr


def test_status_puts_first_the_tabs_that_need_a_person(tabq, detached):
    tabq.run("set", "-t", "a-unused", "spacing", "1s")
    tabq.add("waits", "-t", "z#[fg=red]")
    assert [line.split()[0] for line in tabq.run("status").stdout.splitlines()] == [
        "z#[fg=red]",
        "a-unused",
        "test",
    ]
    assert tabq.run("status", "--line").stdout == "!z＃[fg=red]: no-agent (1) | test: ready\n"
    assert tabq.run("status", "--line", "-t", "a-unused").stdout == "a-unused: no-agent\n"
