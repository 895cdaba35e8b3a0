"""Each test ends on a further event, which shows that none came twice before it."""

from support.agent_control import with_message
from support.outcomes import all_ok, drained


def test_a_stop_a_dialog_and_the_drain_are_each_told_once(tabq, agent, start, inbox):
    id = tabq.add("job")
    tabq.add("parked", "--park")
    user = start(replies=["working", with_message("error", 'no "key"\x1b[2J')])
    assert inbox.next() == {
        "event": "stopped",
        "tab": "test",
        "time": "2027-01-15T08:00:00.000Z",
        "message": f'Item {id} ended in an error (no "key"\\x1b[2J).',
        "fix": tabq.json("ls")["fix"],
        "item": id,
        "outcome": "error",
        "hold": "stopped",
        "age_ms": 0,
        "items": 1,
    }
    tabq.add("second")
    tabq.run("retry")
    assert inbox.event() == "stopped"
    agent.set(replies=["working", "done"])
    tabq.run("retry")
    assert inbox.event() == "drained"
    agent.call("open", "dialog")
    assert inbox.event() == "dialog"
    tabq.add("third")
    user.type("\x1b")
    assert inbox.event() == "drained"


def test_a_hung_turn_is_told_with_its_age_and_gets_no_key(tabq, agent, start, inbox, clock):
    id = tabq.add("job")
    start(replies=["working"])
    tabq.until(lambda ls: ls["started"])
    typed = agent.received()
    clock.advance(20 * 60)
    note = inbox.next()
    assert (note["event"], note["hold"], note["item"], note["age_ms"]) == ("old", "working", id, 1_200_000)
    assert "20m" in note["message"]
    assert "20m" in tabq.run("why").stdout
    clock.advance(86_400)
    assert agent.received() == typed
    agent.say("done")
    assert inbox.event() == "drained"


def test_a_hold_grows_old_only_if_it_keeps_an_item_from_its_turn(tabq, start, inbox, clock):
    user = start()
    id = tabq.add("tomorrow", "--in", "1d")
    clock.advance(3600)
    tabq.run("rm", id)
    user.type("draft")
    tabq.until_hold("draft")
    clock.advance(3600)
    tabq.add("queued")
    note = inbox.next()
    assert (note["event"], note["hold"], note["items"]) == ("old", "draft", 1)
    user.type("\x03")
    assert inbox.event() == "drained"


def test_a_repair_is_no_stop_and_a_fallback_is_no_second_drain(tabq, agent, start, inbox):
    tabq.add("job", "--check", "test -e checked || ! touch checked", "--repair", "1")
    tabq.run("set", "fallback", "go on")
    start()
    assert inbox.event() == "drained"
    agent.until_prompts(5)
    tabq.until(lambda ls: not ls["items"])
    agent.call("open", "dialog")
    assert inbox.event() == "dialog"


def test_an_agent_that_dies_is_told_of_though_the_runner_goes_too(tabq, agent, start, inbox, steered):
    tabq.run("set", "notify", f"({steered.command}); {inbox.command}")
    tabq.add("job")
    user = start(replies=["working"])
    tabq.until(lambda ls: ls["started"])
    agent.send("exit", 1)
    assert user.process.wait(30) == 1
    steered.finish(0)
    note = inbox.next()
    assert (note["event"], note["outcome"]) == ("stopped", "exited")


def test_delivery_goes_on_when_the_notify_command_hangs_or_fails(tabq, start, steered, clock):
    tabq.run("set", "notify", steered.command)
    user = start()
    tabq.add("one")
    steered.until_started()
    tabq.run("set", "notify", "exit 9")
    tabq.add("two")
    assert drained(tabq) == all_ok("one", "two")
    user.expect(b"The notify command failed: exit status 9.")
    clock.advance(60)
    steered.until_ended()
    tabq.add("three")
    assert drained(tabq) == all_ok("one", "two", "three")


def test_the_terminal_is_notified_unless_that_is_turned_off(tabq, agent, start, inbox):
    tabq.run("set", "notify_terminal", "off")
    user = start(replies=["working", "error"])
    tabq.add("job")
    assert inbox.event() == "stopped"
    tabq.run("set", "notify_terminal", "on")
    tabq.run("skip")
    user.expect(b"test: The queue has drained.")
    assert b"ended in an error" not in user.output


def test_a_new_runner_tells_of_its_trust_dialog_and_not_of_an_old_stop(tabq, agent, start, inbox):
    tabq.add("job")
    first = start(replies=["working", "error"])
    assert inbox.event() == "stopped"
    agent.send("exit", 0)
    first.process.wait(30)
    start(boot=False)
    agent.call("open", "dialog")
    assert inbox.event() == "dialog"
