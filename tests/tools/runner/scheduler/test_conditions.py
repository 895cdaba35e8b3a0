"""--if, and what all of an item's commands are given."""

import pytest

from support.outcomes import all_ok, drained, stopped


def test_three_nudges_make_one_item_that_is_dropped_when_the_inbox_is_empty(tabq, agent, start):
    inbox = tabq.cwd / "inbox"
    inbox.write_text("a message")
    start(replies=["working"])
    tabq.add("long job")
    tabq.until(lambda ls: ls["started"])
    nudge = ("read your inbox", "--key", "nudge", "--if", "test -s inbox")
    assert len({tabq.add(*nudge) for _ in range(3)}) == 1
    inbox.write_text("")
    agent.call("say", "done", replies=["working", "done"])
    assert drained(tabq) == [("long job", "ok"), ("read your inbox", "dropped")]
    assert "inbox" not in agent.received()

    inbox.write_text("another")
    tabq.add(*nudge)
    assert drained(tabq)[-1] == ("read your inbox", "ok")


def test_a_command_gets_the_text_as_input_and_has_no_terminal_and_no_ignored_signal(tabq, start):
    text = "$(touch ran) `touch ran` '; touch ran\n" + "more than a pipe holds\n" * 4000 + "end"
    facts = "echo $TABQ_TAB $TABQ_ITEM; grep -E 'Sig(Blk|Ign)' /proc/self/status; ls /proc/$$/fd"
    id = tabq.add(text, "--if", f"cat >input; exec >facts; {facts}; (: </dev/tty) && echo tty; exit 1")
    start()
    assert drained(tabq) == [(text, "dropped")]
    assert (tabq.cwd / "input").read_text() == text
    tab, item, _, blocked, _, ignored, *rest = (tabq.cwd / "facts").read_text().split()
    assert (tab, item, rest) == ("test", str(id), ["0", "1", "2"])
    assert int(blocked, 16) == 0
    assert int(ignored, 16) & 0x7FFFFFFF == 0  # glibc keeps two of the signals above these for itself.
    assert not (tabq.cwd / "ran").exists()


@pytest.mark.parametrize(
    ("command", "why"),
    [("echo no network; exit 2", "exit status 2: no network"), ("no-such-program", "exit status 127")],
)
def test_any_other_failure_stops_the_item(tabq, agent, start, command, why):
    tabq.add("guarded", "--if", command)
    start()
    assert stopped(tabq) == "error"
    assert why in tabq.run("why").stdout
    assert agent.received() == ""


def test_a_condition_ends_with_its_children_at_the_time_limit(tabq, agent, start, steered, clock):
    tabq.add("guarded", "--if", "trap '' TERM; " + steered.command)
    start()
    steered.until_started()
    clock.advance(599)
    assert "--if" in tabq.run("why").stdout
    clock.advance(1)
    assert stopped(tabq) == "error"
    assert "timed out after 10m" in tabq.run("why").stdout
    steered.until_ended()
    assert agent.received() == ""


def test_keys_pass_during_a_condition_and_hold_the_item_back(tabq, agent, start, steered, clock):
    tabq.run("set", "settle", "1s")
    tabq.add("guarded", "--if", steered.command)
    user = start()
    steered.until_started()
    user.type("mine")
    agent.until_read("mine")
    steered.finish(0)
    assert tabq.until_hold("draft")["items"][0]["state"] == "queued"
    user.type("\x03")
    tabq.until_hold("settling")
    clock.advance(1)
    steered.until_started()
    assert agent.received() == "mine\x03"
    steered.finish(0)
    assert drained(tabq) == all_ok("guarded")


def test_a_pause_ends_a_condition_and_keeps_the_item(tabq, agent, start, steered):
    id = tabq.add("guarded", "--if", steered.command)
    start()
    steered.until_started()
    tabq.run("pause")
    assert tabq.until_hold("paused")["items"][0]["state"] == "queued"
    steered.until_ended()
    assert agent.received() == ""
    tabq.run("now", id)
    steered.until_started()
    steered.finish(0)
    assert drained(tabq) == all_ok("guarded")


def test_the_runner_exits_during_a_condition_and_the_item_is_still_queued(tabq, agent, start, steered):
    tabq.add("guarded", "--if", steered.command)
    user = start()
    steered.until_started()
    agent.send("exit", 7)
    assert user.process.wait(30) == 7
    steered.until_ended()
    assert tabq.json("ls")["items"][0]["state"] == "queued"


def test_a_condition_runs_once_before_the_clear_and_not_before_a_repair(tabq, agent, start):
    tabq.add("unwanted", "--fresh", "--if", "false")
    check = "test -e checked || ! touch checked"
    tabq.add("wanted", "--fresh", "--if", "echo ran >>runs", "--check", check, "--repair", "1")
    start()
    assert drained(tabq) == [("unwanted", "dropped"), ("wanted", "ok")]
    assert agent.until_prompts(3)[:2] == ["/clear", "wanted"]
    assert (tabq.cwd / "runs").read_text() == "ran\n"


@pytest.mark.parametrize("by_the_command", [False, True])
def test_a_condition_in_a_deleted_directory_stops_the_item(tabq, agent, start, by_the_command):
    start()
    folder, tabq.cwd = tabq.cwd, tabq.home
    if not by_the_command:
        folder.rmdir()
    tabq.add("guarded", "--if", ('rmdir "$PWD"; ' if by_the_command else "") + "test -s inbox.txt")
    assert stopped(tabq) == "error"
    assert f"cannot use the agent's directory {folder}" in tabq.run("why").stdout
    assert agent.received() == ""


def test_a_shell_that_never_started_has_not_said_no(tabq, start):
    broken = tabq.home / "timeout"
    broken.write_text("#!/bin/sh\necho unrecognized option >&2\nexit 1\n")
    broken.chmod(0o755)
    tabq.env["PATH"] = f"{tabq.home}:{tabq.env['PATH']}"
    tabq.add("guarded", "--if", "true")
    start()
    assert stopped(tabq) == "error"
    assert "did not start: unrecognized option" in tabq.run("why").stdout


@pytest.mark.parametrize("verbs", ["edit 1 other", "pause, resume", "park 1, unpark 1", "rm 1, undo"])
def test_a_condition_is_asked_again_if_its_item_was_held_after_the_clear(tabq, agent, start, clock, verbs):
    (tabq.cwd / "needed").touch()
    tabq.run("set", "spacing", "1h")
    tabq.add("job", "--fresh", "--if", "test -e needed")
    start()
    assert agent.until_prompts(1) == ["/clear"]
    while tabq.json("why")["hold"] != "spacing":
        clock.advance(0.1)
    (tabq.cwd / "needed").unlink()
    for verb in verbs.split(","):
        tabq.run(*verb.split())
    clock.advance(3600)
    assert drained(tabq)[0][1] == "dropped"
