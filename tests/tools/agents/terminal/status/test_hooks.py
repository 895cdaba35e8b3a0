"""What an agent's hooks add to its status, and whose hooks count."""

import sys

import pytest

from support.agent_control import with_message
from support.outcomes import all_ok, drained, stopped


@pytest.fixture
def turn(tabq, agent, start):
    """A function that queues two items, and starts the turn of the first."""

    def begin(text="first", profile="claude"):
        user = start(profile, replies=["working"])
        tabq.add(text)
        tabq.add("second")
        agent.until_prompts(1)
        return user

    return begin


def finish_both_turns(tabq, agent):
    """Ends the turn and the next, and returns the first turn's entry in the log."""
    agent.call("say", "done", replies=["working", "done"])
    assert [outcome for _, outcome in drained(tabq)] == ["ok", "ok"]
    return tabq.json("log")[0]


def test_the_last_words_are_logged(tabq, agent, turn):
    turn()
    agent.call("shell", '"$TABQ_PROGRAM" hook reply --field said', '{"said": "All \\u00e9 done.\\n\\nBye"}')
    assert finish_both_turns(tabq, agent)["detail"] == "All é done.\n\nBye"


@pytest.mark.parametrize("taken", ["delete the backups", "fix thdo not delete the backups"])
def test_a_paste_that_did_not_arrive_as_sent_stops_the_item(tabq, agent, turn, taken):
    turn("do not delete the backups")
    agent.hook("prompt", taken)
    agent.say("done")
    assert stopped(tabq) == "error"
    assert f"other text than was sent: {taken}" in tabq.run("why").stdout
    assert tabq.json("log") == []
    assert agent.prompts == ["do not delete the backups"]


@pytest.mark.parametrize("taken", ["caf\u00e9    au\nlait", "<task-notification>a shell has ended"])
def test_what_an_agent_changes_by_design_is_no_lost_paste(tabq, agent, turn, taken):
    turn("cafe\u0301\tau\nlait")
    agent.hook("prompt", taken)
    agent.hook("prompt", "what the user adds during the turn")
    finish_both_turns(tabq, agent)


def test_an_empty_reply_stops_the_queue(tabq, agent, turn):
    turn()
    agent.call("shell", '"$TABQ_PROGRAM" hook reply --field missing', "{}")
    agent.say("done")
    assert stopped(tabq) == "error"
    assert "empty reply" in tabq.run("why").stdout
    assert tabq.texts() == ["first", "second"]


def test_a_turn_that_used_a_tool_needs_no_words(tabq, agent, turn):
    turn()
    agent.say(with_message("working", "Editing a.c"))
    agent.hook("reply")
    finish_both_turns(tabq, agent)


@pytest.mark.parametrize("before", ["done", with_message("error", "You've hit your limit")])
def test_a_prompt_that_a_hook_blocks_stops_whatever_status_comes_back(tabq, agent, start, before):
    start(replies=["working"])
    agent.say("working")
    agent.hook("reply", "to an earlier prompt")
    agent.say(before)
    if before != "done":
        tabq.until_hold("bad-turn")
        tabq.run("resume")
    tabq.add("blocked")
    agent.until_prompts(1)
    agent.hook("prompt", "blocked")
    agent.say(before)
    assert stopped(tabq) == "error"
    assert "did not answer" in tabq.run("why").stdout


def test_a_blocked_prompt_that_changes_no_status_stops(tabq, agent, start):
    start(replies=[])
    tabq.add("blocked")
    agent.until_prompts(1)
    agent.hook("prompt", "blocked")
    assert stopped(tabq) == "interrupted"


def test_hooks_that_never_give_a_reply_need_none(tabq, agent, turn):
    turn()
    agent.hook("prompt", "first")
    finish_both_turns(tabq, agent)


def test_a_reply_may_follow_the_status(tabq, agent, start):
    start(replies=["working"])
    agent.hook("reply", "to an earlier prompt")
    tabq.add("first")
    tabq.add("second")
    agent.until_prompts(1)
    agent.hook("prompt", "first")
    agent.call("say", "done", replies=["working", "done"])
    agent.hook("reply", "late")
    assert drained(tabq) == all_ok("first", "second")
    assert tabq.json("log")[0]["detail"] == "late"


@pytest.mark.parametrize("calls", ["try Bash", "try Read,tool Read,try Bash", "try Bash,tool Bash,try Bash"])
def test_a_turn_that_ends_on_a_denied_tool_stops(tabq, agent, turn, calls):
    turn()
    for call in calls.split(","):
        agent.hook(*call.split())
    agent.hook("reply", "I may not.")
    agent.say("done")
    assert stopped(tabq) == "error"
    why = tabq.run("why").stdout
    assert "denied Bash" in why
    assert "I may not." in why


def test_a_denial_that_the_agent_worked_around_is_in_the_log(tabq, agent, turn):
    turn()
    for word, text in [("try", "Bash"), ("try", "Edit"), ("tool", "Edit"), ("reply", "Edited.")]:
        agent.hook(word, text)
    assert finish_both_turns(tabq, agent)["detail"] == "Denied: Bash.\n\nEdited."


def test_a_server_left_in_the_background_holds_nothing(tabq, agent, turn):
    turn()
    agent.say("working:id=server", with_message("working", "Is the 1 shell still running?"))
    tabq.run("wait", "--timeout", "300ms", status=3)
    assert tabq.json("log") == []
    agent.call("say", with_message("working", "1 shell still running"), replies=["working", "done"])
    assert drained(tabq) == all_ok("first", "second")


def test_a_subagent_and_another_program_end_no_turn(tabq, agent, turn):
    turn()
    agent.say("working:id=a", "done:id=a", "clear:id=a", "done:app=codex", "blocked")
    assert len(tabq.until_hold("dialog")["items"]) == 2
    finish_both_turns(tabq, agent)


@pytest.mark.parametrize("verb", ["report", "hook"])
def test_a_nested_agent_ends_no_turn(tabq, agent, start, verb):
    def send_status(word):
        return f'"$TABQ_PROGRAM" {verb} {word}'

    nested = tabq.cwd / "scripted_agent.py"
    nested.write_text(f"import os\nos.system('{send_status('working')}; {send_status('done')}')\n")
    start("generic", boot=False, replies=[])
    agent.call("shell", send_status("idle"))
    tabq.add("first")
    agent.until_prompts(1)
    agent.call("shell", send_status("working"))
    agent.call("shell", f"{sys.executable} -S {nested}")
    agent.call("shell", send_status("blocked"))
    assert len(tabq.until_hold("dialog")["items"]) == 1
    agent.call("shell", send_status("done"))
    assert drained(tabq) == all_ok("first")


def test_a_hook_from_outside_the_agent_does_nothing(tabq, agent, turn):
    turn()
    tabq.run("hook", "prompt", input="other", env={"TABQ_HOOKS": agent.call("facts")["env"]["TABQ_HOOKS"]})
    finish_both_turns(tabq, agent)


def test_a_switch_of_conversation_pauses_a_tab_that_has_items(tabq, agent, start):
    start()
    agent.hook("switched")
    agent.call("open", "picker")
    assert not tabq.until_hold("picker")["paused"]
    tabq.add("meant for the first")
    agent.hook("switched")
    agent.set(overlay=None)
    tabq.until_hold("paused")
    assert "another conversation" in tabq.run("why").stdout
    assert agent.received() == ""
    tabq.run("resume")
    assert drained(tabq) == all_ok("meant for the first")


def test_a_limit_keeps_its_whole_message(tabq, agent, turn):
    turn()
    agent.say(with_message("error", "You've hit your limit · resets 9:59am (Europe/Berlin)"))
    assert stopped(tabq) == "limit"
    assert "resets 9:59am (Europe/Berlin)" in tabq.run("why").stdout


def test_bad_use_of_hook_is_refused_and_good_use_needs_no_runner(tabq):
    assert "is not an event" in tabq.run("hook", "finished", status=2).stderr
    assert "JSON object" in tabq.run("hook", "reply", "--field", "x", input="[", status=2).stderr
    assert tabq.run("hook", "reply", input="hello").stdout == ""
