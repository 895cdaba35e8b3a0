"""Nothing is typed over the user. An agent reads bytes in order, so what it got first proves the wait."""

import pytest

from support.outcomes import all_ok, drained, stopped

PASTE = "\x1b[200~"


def before_paste(agent):
    return agent.received().partition(PASTE)[0]


def test_a_dialog_gets_no_byte_however_long_and_despite_now(tabq, agent, start, profile):
    clock = tabq.drive_clock()
    user = start(profile)
    agent.call("open", "dialog")
    tabq.until_hold("dialog")
    tabq.run("now", tabq.add("urgent"))
    clock.advance(86_400)
    tabq.run("set", "guard_expiry", "1s")
    assert tabq.json("ls")["hold"] == "dialog"
    user.type("\r")
    tabq.until_hold("settling")
    clock.advance(1)
    tabq.until(lambda ls: clock.advance(1) or not ls["items"])
    assert before_paste(agent) == "\r"


def test_an_item_waits_for_the_answer_to_a_trust_dialog(tabq, agent, start, profile):
    tabq.add("go")
    user = start(profile, boot=False)
    tabq.until_hold("booting")
    agent.call("open", "dialog")
    user.expect("enter to confirm")
    user.type("\r")
    assert drained(tabq) == all_ok("go")
    assert before_paste(agent) == "\r"


@pytest.mark.parametrize("keys", ["fix th", "one\n\n", "\x1b[A"], ids=["text", "blank row", "recalled"])
def test_a_draft_holds_and_is_untouched(tabq, agent, start, profile, keys):
    user = start(profile, last="an old prompt")
    user.type(keys)
    tabq.until_hold("draft")
    tabq.add("queued")
    assert tabq.json("ls")["hold"] == "draft"
    user.type("\x03")
    assert drained(tabq) == all_ok("queued")
    assert before_paste(agent) == keys + "\x03"


def test_an_item_waits_for_a_submitted_draft_that_is_slow_to_start(tabq, agent, start, profile):
    clock = tabq.drive_clock()
    user = start(profile, replies=[])
    user.type("mine")
    tabq.until_hold("draft")
    tabq.add("queued")
    user.type("\r")
    tabq.until_hold("settling")
    clock.advance(1)
    assert tabq.json("ls")["hold"] == "settling"
    agent.say("working")
    tabq.until_hold("working")
    assert agent.received() == "mine\r"
    agent.call("say", "done", replies=["working", "done"])
    assert drained(tabq) == all_ok("queued")


def test_a_swallowed_key_holds_only_until_the_box_is_seen_empty(tabq, agent, start, profile):
    user = start(profile)
    user.type("\x1b[B")
    agent.until_read("\x1b[B")
    tabq.add("queued")
    assert drained(tabq) == all_ok("queued")


@pytest.mark.parametrize(
    "looks", [{"ghost": "try the tests"}, {"footer": "bypass permissions on"}, {"repaints": True}], ids=str
)
def test_what_is_only_drawn_does_not_hold(tabq, start, profile, looks):
    start(profile, **looks)
    tabq.add("queued")
    assert drained(tabq) == all_ok("queued")


def test_an_unknown_screen_holds(tabq, agent, start):
    user = start()
    agent.call("open", "other")
    tabq.until_hold("unknown-screen")
    tabq.add("queued")
    user.type("\x1b")
    assert drained(tabq) == all_ok("queued")
    assert before_paste(agent) == "\x1b"


@pytest.mark.parametrize("typed", [True, False], ids=["typed", "queued"])
def test_bare_model_holds_until_the_picker_closes(tabq, agent, start, profile, typed):
    user = start(profile)
    if typed:
        user.type("/model\r")
    else:
        tabq.add("/model")
    tabq.until_hold("picker")
    tabq.add("/model sonnet")
    tabq.add("after")
    assert tabq.json("ls")["hold"] == "picker"
    user.type("\x1b")
    assert drained(tabq)[-2:] == all_ok("/model sonnet", "after")
    assert "\r\x1b" + PASTE + "/model sonnet" in agent.received()


def test_keys_typed_during_a_delivery_follow_its_enter(tabq, agent, start):
    user = start(hides_pastes=True)
    tabq.add("queued")
    agent.until_read("\x1b[201~")
    user.type("mine\x1b[I")
    agent.until_read("\x1b[I")  # A focus report is not held back.
    agent.set(text="queued")
    agent.until_read("mine")
    assert agent.received().endswith("\x1b[I\rmine")
    assert agent.prompts == ["queued"]


def test_keys_are_not_kept_waiting_for_an_echo(tabq, agent, start):
    user = start(hides_pastes=True)
    tabq.run("set", "confirm_timeout", "1h")
    tabq.add("queued")
    agent.until_read("\x1b[201~")
    user.type("mine")
    assert stopped(tabq) == "unconfirmed"
    agent.until_read("mine")
    assert "\r" not in agent.received()


def test_a_dialog_that_opens_during_a_delivery_gets_neither_enter_nor_held_keys(tabq, agent, start):
    user = start(hides_pastes=True)
    tabq.add("queued")
    agent.until_read("\x1b[201~")
    user.type("y\x1b[I")
    agent.until_read("\x1b[I")
    agent.call("open", "dialog")
    assert stopped(tabq) == "unconfirmed"
    user.type("\x1b")
    agent.until_read("y")
    assert agent.received().endswith("\x1b[201~\x1b[I\x1by")


def test_a_draft_that_a_slow_agent_has_yet_to_draw_holds(tabq, agent, start):
    user = start()
    agent.call("stall", 1)
    user.type("fix th")
    tabq.add("queued")
    agent.until_read("fix th")
    assert tabq.json("ls")["hold"] == "draft"
    assert "".join(agent.reads) == "fix th"
