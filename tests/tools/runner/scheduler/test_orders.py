"""Where two features meet, no order of the user's is dropped, and no item passes unchecked."""

import pytest

from support.agent_control import with_message
from support.commands import reboot
from support.outcomes import all_ok, drained, stopped

LIMIT = with_message("error", "API Error: Request rejected (429)")


def held(tabq):
    """The hold at which the tab comes to rest, and what has been logged by then."""
    listing = tabq.until(lambda ls: not ls["items"] or ls["hold"] == "paused")
    return listing["hold"], [turn["text"] for turn in tabq.json("log")]


def test_a_pause_takes_back_an_earlier_now_and_a_later_now_passes_it(tabq, start):
    tabq.add("job")
    tabq.run("now", 1)
    tabq.run("pause")
    assert not tabq.json("ls")["items"][0]["urgent"]
    start()
    assert held(tabq) == ("paused", [])
    tabq.run("now", 1)
    assert drained(tabq) == all_ok("job")


def test_a_retry_after_a_pause_waits_though_the_item_was_once_sent_now(tabq, agent, start):
    tabq.add("job")
    tabq.run("now", 1)
    start(replies=["working", "error"])
    assert stopped(tabq) == "error"
    agent.set(replies=["working", "done"])
    tabq.run("pause")
    tabq.run("retry")
    assert held(tabq) == ("paused", [])


def test_a_pause_ends_the_condition_of_an_item_that_was_sent_now(tabq, start, steered):
    tabq.add("job", "--if", steered.command)
    tabq.run("now", 1)
    start()
    steered.until_started()
    tabq.run("pause")
    steered.until_ended()
    assert held(tabq) == ("paused", [])


def test_now_sends_an_item_that_is_due_later_and_refuses_one_that_waits_for_another(tabq, start):
    tabq.add("later", "--in", "8h")
    tabq.add("dependent", "--after", "1", "--park")
    assert "waits for 1" in tabq.run("now", 2, status=4).stderr
    tabq.run("rm", 2)
    start()
    tabq.run("now", 1)
    assert drained(tabq) == all_ok("later")


@pytest.mark.parametrize("reboots", [False, True])
def test_the_count_for_max_turns_outlives_the_runner(tabq, reboots):
    tabq.run("set", "boot_grace", "0")
    tabq.run("set", "spacing", "0")
    tabq.run("set", "max_turns", "2")
    tabq.add("true 1")
    runner = tabq.start("run", "--", "bash", "--norc")
    assert drained(tabq) == all_ok("true 1")
    runner.terminate()
    runner.wait()
    if reboots:
        reboot(tabq)
    for text in ("true 2", "true 3", "true 4"):
        tabq.add(text)
    tabq.start("run", "--", "bash", "--norc")
    assert held(tabq) == ("paused", ["true 1", "true 2"])


@pytest.mark.parametrize("ending", ["idle", LIMIT], ids=["interrupted", "limit"])
@pytest.mark.parametrize("check", ["true", "false"])
def test_the_check_runs_after_a_turn_of_your_own_finishes_the_item(tabq, agent, start, ending, check):
    tabq.add("job", "--check", check)
    user = start(replies=["working", ending])
    outcome = stopped(tabq)
    agent.set(replies=["working", "done"])
    user.type("no, like this\r")
    listing = tabq.until(lambda ls: not ls["items"] or ls["items"][0]["outcome"] == "check-failed")
    if check == "false":
        assert (listing["hold"], tabq.json("log")) == ("stopped", [])
    else:
        [turn] = tabq.json("log")
        assert (turn["outcome"], turn["attributes"].get("check_result")) == (outcome, "passed")


def test_an_agent_that_resumes_by_itself_after_a_limit_is_checked_by_default(tabq, agent, start):
    tabq.add("job", "--check", "touch checked")
    start(replies=["working", LIMIT])
    assert stopped(tabq) == "limit"
    agent.say("working", "done")
    tabq.until(lambda ls: not ls["items"])
    assert drained(tabq) == all_ok("job")
    assert (tabq.cwd / "checked").exists()


def test_an_edit_during_a_limit_is_not_logged_as_done_by_a_continue(tabq, agent, start, clock):
    tabq.run("set", "on_limit", "wait")
    tabq.add("old")
    start(replies=["working", LIMIT])
    assert stopped(tabq) == "limit"
    agent.set(replies=["working", "done"])
    tabq.run("edit", 1, "new")
    assert tabq.json("why")["needs_person"]
    clock.advance(3600)
    tabq.run("retry")
    assert drained(tabq) == all_ok("new")
    assert agent.until_prompts(2) == ["old", "new"]


@pytest.mark.parametrize(
    "command",
    [
        ["bash", "--norc"],
        ["--profile", "generic", "--", "bash", "-i"],
        ["--profile", "generic", "--", "bash", "-s", "one"],
    ],
    ids=str,
)
def test_a_shell_is_not_sent_the_output_of_a_failed_check(tabq, command):
    (tabq.cwd / "out.txt").write_text("touch owned\n")
    (tabq.home / ".bashrc").write_text("PROMPT_COMMAND='tabq report done'; PS0='$(tabq report working)'\n")
    tabq.run("set", "boot_grace", "0")
    tabq.add("true", "--check", "cat out.txt; exit 1", "--repair", "1")
    tabq.start("run", *(command if "--" in command else ["--", *command]))
    listing = tabq.until(lambda ls: ls["hold"] == "stopped" and ls["needs_person"])
    assert not (tabq.cwd / "owned").exists()
    assert "The check" not in tabq.run("tail").stdout
    assert "A shell is sent no repair" in listing["reason"]


def test_a_shell_is_not_sent_the_sentence_that_names_a_file(tabq):
    tabq.run("set", "boot_grace", "0")
    tabq.add("true", "--as-file")
    tabq.start("run", "--", "bash", "--norc")
    assert stopped(tabq) == "error"
    assert "a shell would execute" in tabq.json("why")["reason"]
