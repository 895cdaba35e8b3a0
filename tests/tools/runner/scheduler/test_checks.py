"""--check and --repair."""

import re

from support.agent_control import with_message
from support.outcomes import all_ok, drained, stopped

COUNT = "echo x >>runs; n=$(wc -l <runs); echo failure $n >&2; "


def test_the_next_item_waits_for_the_check(tabq, agent, start, steered):
    tabq.add("first", "--check", steered.command)
    tabq.add("second")
    start(replies=["working", with_message("done", "All done.")])
    steered.until_started()
    assert tabq.json("ls")["checking"]
    assert "second" not in agent.received()
    steered.finish(0)
    assert drained(tabq) == all_ok("first", "second")
    first, second = tabq.json("log")
    assert (first["attributes"]["check_result"], first["detail"]) == ("passed", "All done.")
    assert second["attributes"] == {}


def test_a_failed_check_stops_the_item_and_keeps_the_end_of_its_output(tabq, start):
    tabq.add("first", "--check", r"seq 300000; printf '\033[2J\377 2 failed\n' >&2; exit 3")
    tabq.add("second")
    start()
    assert stopped(tabq) == "check-failed"
    assert "\x1b" not in tabq.run("why").stdout
    tabq.run("skip")
    assert drained(tabq) == [("first", "check-failed"), ("second", "ok")]
    turn = tabq.json("log")[0]
    assert turn["detail"].endswith("\n300000\n\x1b[2J\ufffd 2 failed\n(exit status 3)")
    assert re.match(r"\(the first \d{7} bytes are left out\)\n", turn["detail"])
    assert 60_000 < len(turn["detail"]) < 65_536
    assert turn["attributes"]["check_result"] == "failed"


def test_repairs_show_the_failure_until_they_are_used_up_and_a_retry_counts_afresh(tabq, agent, start):
    check = COUNT + "test $n -ge 5"
    tabq.add("job", "--check", check, "--repair", "2")
    start()
    item = tabq.until(lambda ls: ls["hold"] == "stopped" and ls["needs_person"])["items"][0]
    assert (item["outcome"], item["attributes"]["repairs"]) == ("check-failed", "2")
    tabq.run("retry")
    tabq.until(lambda ls: not ls["items"])

    [turn] = tabq.json("log")
    assert (turn["outcome"], turn["attributes"]["check_result"]) == ("ok", "passed")
    assert turn["attributes"]["repairs"] == "1"
    prompts = agent.until_prompts(5)
    assert prompts[0] == prompts[3] == "job"
    for run in (1, 2, 4):
        assert check in prompts[run]
        assert prompts[run].endswith(f"failure {run}\n(exit status 1)")


def test_a_turn_that_fails_is_not_checked(tabq, start):
    tabq.add("job", "--check", "touch checked")
    start(replies=["working", "error"])
    assert stopped(tabq) == "error"
    assert not (tabq.cwd / "checked").exists()


def test_a_check_fails_at_its_time_limit_and_reports_pass_meanwhile(tabq, agent, start, steered, clock):
    tabq.run("set", "command_timeout", "90s")
    tabq.add("job", "--check", steered.command)
    start()
    steered.until_started()
    agent.call("open", "dialog")
    tabq.until_hold("dialog")
    clock.advance(90)
    assert stopped(tabq) == "check-failed"
    assert "timed out after 1m30s" in tabq.run("why").stdout
    steered.until_ended()


def test_a_check_is_over_when_its_shell_ends_whatever_it_left_running(tabq, start, steered):
    tabq.add("job", "--check", f"({steered.command}) &")
    start()
    assert drained(tabq) == all_ok("job")
    steered.until_started()
    steered.finish(0)


def test_an_item_whose_check_is_cut_off_by_the_agents_exit_is_not_ok(tabq, agent, start, steered):
    tabq.add("job", "--check", steered.command)
    user = start()
    steered.until_started()
    agent.send("exit", 0)
    assert user.process.wait(30) == 0
    steered.until_ended()
    assert stopped(tabq) == "exited"


def test_a_detached_runner_checks_in_the_agents_directory(tabq):
    tabq.add("touch made", "--check", "test -e made")
    tabq.run("run", "--detach", "--", "bash", "--norc")
    try:
        assert drained(tabq) == all_ok("touch made")
    finally:
        tabq.run("kill")
    assert (tabq.cwd / "made").exists()


def test_a_check_in_a_deleted_directory_neither_passes_nor_brings_a_repair(tabq, agent, start):
    start()
    tabq.cwd.rmdir()
    tabq.cwd.mkdir()
    tabq.add("job", "--check", "! test -e errors.log", "--repair", "1")
    assert stopped(tabq) == "error"
    assert "its check could not run" in tabq.run("why").stdout
    assert agent.until_prompts(1) == ["job"]
