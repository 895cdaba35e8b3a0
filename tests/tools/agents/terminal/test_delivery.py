"""Items reach the agent once, whole and in order, and each turn gets its true outcome."""

import pytest

from support.agent_control import with_message
from support.outcomes import all_ok, drained, stopped


def test_twenty_items_are_twenty_turns_in_order(tabq, agent, start):
    texts = [f"prompt {n}" for n in range(20)]
    for text in texts:
        tabq.add(text)
    start(boot=False)
    agent.say("idle")
    assert drained(tabq) == all_ok(*texts)
    assert agent.until_prompts(20) == texts


def test_an_item_of_many_lines_is_one_submission(tabq, agent, start, profile):
    texts = ["a\nb\nc", "\n".join(f"line {n}" for n in range(59)), "日本語" * 20_000]
    start(profile)
    for text in texts:
        tabq.add(text)
    assert agent.until_prompts(3) == texts
    assert drained(tabq) == all_ok(*texts)
    assert agent.reads.count("\r") == 3


def test_an_agent_long_idle_and_headless_gets_an_item_with_no_time_passing(tabq, agent):
    clock = tabq.drive_clock()
    tabq.start("run", "--profile", "claude", "--", *agent.command)
    agent.connect()
    agent.say("idle")
    tabq.until_hold(None)
    clock.advance(86_400)
    tabq.add("wake up")
    assert drained(tabq) == all_ok("wake up")


def test_a_turn_whose_agent_quits_is_exited_and_the_shell_gets_nothing(tabq, agent, terminal):
    script = '"$@"; echo "status $?"; read -r line; echo "shell read <$line>"'
    user = terminal(
        ["sh", "-c", script, "sh", *tabq.argv("run", "--profile", "claude", "--", *agent.command)]
    )
    agent.connect()
    agent.call("say", "idle", replies=["working"])
    tabq.add("first")
    tabq.add("second")
    agent.until_prompts(1)
    agent.send("exit", 7)
    user.expect("status 7")
    user.press("mine\r", "shell read <mine>")
    assert stopped(tabq) == "exited"
    assert tabq.texts() == ["first", "second"]


def test_all_output_is_read_before_an_exit_counts(tabq, agent, start):
    user = start(replies=[])
    tabq.add("last words")
    agent.until_prompts(1)
    agent.send("write", "filler\r\n", 20_000)
    agent.send("exit", 0, "working", "done")
    assert user.process.wait() == 0
    assert drained(tabq) == all_ok("last words")


def test_esc_mid_turn_stops_the_queue(tabq, agent, start, profile):
    user = start(profile, replies=["working"])
    tabq.add("first")
    tabq.add("second")
    agent.until_prompts(1)
    user.type("\x1b")
    assert stopped(tabq) == "interrupted"
    assert "second" not in agent.received()


@pytest.mark.parametrize(("message", "outcome"), [("API Error: 429", "limit"), ("Not logged in", "error")])
def test_a_failure_of_the_first_of_five_leaves_four_queued(tabq, agent, start, message, outcome):
    start(replies=["working", with_message("error", message)])
    for n in range(5):
        tabq.add(f"item {n}")
    assert stopped(tabq) == outcome
    assert [item["state"] for item in tabq.json("ls")["items"]] == ["stopped"] + ["queued"] * 4
    assert message in tabq.run("why").stdout


def test_a_swallowed_enter_gets_one_more(tabq, agent, start, profile):
    start(profile, swallowed_enters=1)
    tabq.add("see @file")
    assert drained(tabq) == all_ok("see @file")
    assert agent.received().count("see @file") == 1


def test_a_popup_that_swallows_every_enter_confirms_nothing(tabq, agent, start, profile):
    tabq.run("set", "confirm_timeout", "2s")
    start(profile, swallowed_enters=9)
    tabq.add("see @file")
    assert stopped(tabq) == "unconfirmed"
    tabq.run("retry")
    tabq.until_hold("draft")
    assert (agent.received().count("see @file"), agent.received().count("\r")) == (1, 2)


def test_a_paste_that_is_not_shown_gets_no_enter(tabq, agent, start):
    tabq.run("set", "confirm_timeout", "200ms")
    start(hides_pastes=True)
    tabq.add("lost")
    assert stopped(tabq) == "unconfirmed"
    assert "\r" not in agent.received()


def test_done_alone_is_a_turn_only_where_the_profile_says_so(tabq, agent, start, profile):
    tabq.run("set", "confirm_timeout", "1s")
    start(profile, replies=["done"])
    tabq.add("quick")
    if profile == "claude":
        assert drained(tabq) == all_ok("quick")
    else:
        assert stopped(tabq) == "unconfirmed"


def test_a_silent_turn_that_the_submit_hook_confirmed_is_ok(tabq, agent, start):
    start(replies=[])
    agent.say("done")
    tabq.add("quick")
    agent.until_prompts(1)
    tabq.run("report", "working")
    assert drained(tabq) == all_ok("quick")


def test_clear_ends_ok_and_the_next_item_follows(tabq, agent, start, profile):
    start(profile)
    tabq.add("/clear")
    tabq.add("B")
    assert drained(tabq) == all_ok("/clear", "B")
    assert agent.until_prompts(2) == ["/clear", "B"]


def test_a_path_is_prose_and_an_unknown_command_is_not_ok(tabq, start):
    tabq.run("set", "confirm_timeout", "1s")
    start()
    tabq.add("/notes/todo.md is wrong")
    assert drained(tabq) == all_ok("/notes/todo.md is wrong")
    tabq.add("/nosuch")
    assert stopped(tabq) == "unconfirmed"


def test_a_bang_is_prose_unless_raw(tabq, agent, start):
    start()
    tabq.add("!ls")
    tabq.add("!pwd", "--raw")
    drained(tabq)
    assert "~ !ls" in agent.received()
    assert "~!pwd" in agent.received()


def test_without_bracketed_paste_one_line_is_typed_and_two_are_an_error(tabq, agent, start):
    user = start("generic")
    agent.call("write", "\x1b[?2004l")
    user.expect(b"\x1b[?2004l")
    tabq.add("one line")
    tabq.add("two\nlines")
    assert stopped(tabq) == "error"
    assert agent.received() == "one line\r"


def test_now_passes_the_pause_for_one_item(tabq, agent, start):
    start()
    tabq.run("pause")
    tabq.add("A")
    tabq.run("now", tabq.add("B"))
    tabq.until(lambda ls: len(ls["items"]) == 1 and ls["hold"] == "paused")
    assert tabq.texts() == ["A"]
    assert agent.until_prompts(1) == ["B"]


def test_hooks_alone_can_drive_an_agent(tabq, agent, start):
    start("generic", boot=False, replies=[])
    tabq.add("hooked")
    tabq.until_hold("booting")
    tabq.run("report", "idle")
    agent.until_prompts(1)
    tabq.run("report", "working")
    tabq.run("report", "done")
    assert drained(tabq) == all_ok("hooked")


def test_killing_the_broker_mid_turn_goes_unnoticed(tabq, agent, start):
    user = start(replies=["working"])
    tabq.add("first")
    tabq.add("second")
    agent.until_prompts(1)
    before, since = agent.received(), user.mark()
    tabq.kill_broker()
    user.press("still here", "still here")
    user.type("\x03")
    agent.until_read("\x03")
    agent.call("say", "done", replies=["working"])
    # No command runs until the second item has arrived, so it is the runner that brings the broker back.
    assert agent.until_prompts(2) == ["first", "second"]
    assert agent.received() == before + "still here\x03\x1b[200~second \x1b[201~\r"
    assert b"tabq" not in user.output[since:]  # Before the last turn ends, which tabq announces.
    tabq.until(lambda ls: ls["started"])
    agent.call("say", "done")
    assert drained(tabq) == all_ok("first", "second")
