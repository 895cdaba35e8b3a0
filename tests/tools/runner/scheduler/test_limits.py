"""Usage limits. reset_time_test.cpp has the forms of their messages."""

import pytest

from support.agent_control import with_message
from support.outcomes import all_ok, drained, stopped

# It is 17:00 in Tokyo.
SESSION_LIMIT = "You've hit your session limit · resets 8:30pm (Asia/Tokyo)"
RESET = "2027-01-15T11:31:00.000Z"
UNTIL_RESET = 3 * 3600 + 31 * 60


def goes_on_at(tabq, time):
    return tabq.until(lambda ls: ls["follow_up_at"] == time)


def emptied(tabq):
    tabq.until(lambda ls: not ls["items"])
    return drained(tabq)


@pytest.fixture
def limited(tabq, agent, start):
    """The first of two items waits for its limit to lift. Gives the terminal."""
    tabq.add("first")
    tabq.add("second")
    user = start(replies=["working", with_message("error", SESSION_LIMIT)])
    assert RESET in goes_on_at(tabq, RESET)["reason"]
    agent.set(replies=["working", "done"])
    return user


def test_one_continue_is_sent_at_the_reset_time_in_the_agents_zone(tabq, agent, limited, clock):
    clock.advance(UNTIL_RESET - 1)
    assert tabq.json("ls")["hold"] == "stopped"
    clock.advance(1)
    assert emptied(tabq) == all_ok("first", "second")
    assert agent.until_prompts(3) == ["first", "continue", "second"]


def test_no_continue_is_sent_once_on_limit_has_been_set_to_stop(tabq, agent, limited, clock):
    tabq.run("set", "on_limit", "stop")
    clock.advance(UNTIL_RESET)
    status = tabq.json("why")
    assert (status["hold"], status["follow_up_at"], status["needs_person"]) == ("stopped", None, True)
    assert "continue" not in agent.received()


def test_no_continue_is_sent_when_the_agent_goes_on_by_itself(tabq, agent, limited, clock):
    clock.advance(UNTIL_RESET - 30)
    agent.say("working")
    tabq.until_hold("working")
    clock.advance(3600)
    agent.say("done")
    assert emptied(tabq) == all_ok("first", "second")
    assert agent.until_prompts(2) == ["first", "second"]


def test_a_limits_menu_is_never_answered(tabq, agent, inbox, limited, clock):
    agent.call("open", "dialog")
    assert inbox.event() == "dialog"
    before = agent.received()
    clock.advance(UNTIL_RESET + 7200)
    tabq.until_hold("dialog")
    limited.type("\x1b")
    assert emptied(tabq) == all_ok("first", "second")
    assert agent.received().startswith(before + "\x1b\x1b[200~continue")


def test_a_limit_that_is_slow_to_lift_is_not_put_off_for_a_day(tabq, agent, limited, clock):
    agent.set(replies=["working", with_message("error", SESSION_LIMIT)])
    clock.advance(UNTIL_RESET)
    goes_on_at(tabq, "2027-01-15T11:33:00.000Z")
    agent.set(replies=["working", "done"])
    clock.advance(120)
    assert emptied(tabq) == all_ok("first", "second")


def test_with_no_time_in_the_message_the_wait_doubles(tabq, agent, start, clock):
    tabq.add("job")
    start(replies=["working", with_message("error", "API Error: Request rejected (429)")])
    for minute, wait in [(1, 60), (3, 120)]:
        goes_on_at(tabq, f"2027-01-15T08:0{minute}:00.000Z")
        clock.advance(wait)
    goes_on_at(tabq, "2027-01-15T08:07:00.000Z")
    assert agent.until_prompts(3) == ["job", "continue", "continue"]


def test_a_time_with_no_zone_is_in_the_runners(tabq, start):
    tabq.env["TZ"] = "America/New_York"
    tabq.add("job")
    start(replies=["working", with_message("error", "You’ve hit your usage limit. Try again at 5:10 AM.")])
    goes_on_at(tabq, "2027-01-15T10:11:00.000Z")


def test_with_on_limit_stop_a_limit_stops_and_its_notice_on_the_screen_does_not_undo_a_resume(
    tabq, agent, start, clock
):
    tabq.run("set", "on_limit", "stop")
    limit = with_message("error", SESSION_LIMIT)
    user = start(replies=["working", limit], footer=SESSION_LIMIT)
    user.type("mine\r")
    tabq.until_hold("bad-turn")
    tabq.add("queued")
    agent.set(repaints=True, replies=["working", "done"])
    tabq.run("resume")
    assert drained(tabq) == all_ok("queued")

    agent.set(replies=["working", limit])
    tabq.add("meets it")
    assert stopped(tabq) == "limit"
    clock.advance(86_400)
    assert tabq.json("ls")["needs_person"]
    agent.set(replies=["working", "done"])
    tabq.run("retry")
    assert drained(tabq) == all_ok("queued", "meets it")
    assert agent.until_prompts(4) == ["mine", "queued", "meets it", "meets it"]
