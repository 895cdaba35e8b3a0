"""Each notification of `tabq work` comes once, however many commands serve the tab."""

import signal
import subprocess
import sys

from support.work import SCRIPTED_CLAUDE, finish, task, until_workers


def events_so_far(tabq, inbox):
    """Sets an item aside, and returns the events that came before that one's."""
    tabq.add(task("So that the queue does not drain again"), "--in", "1h")
    last = tabq.add(task("Last", "exit 1"), "--front")
    tabq.run("resume")
    events = []
    while (alert := inbox.next())["item"] != last:
        events.append(alert["event"])
    return events


def test_an_item_set_aside_and_the_drained_queue(tabq, agent, work, inbox):
    gate = agent.gate()
    bad = tabq.add(task("Fail", f"{gate.wait}; echo it broke; exit 1"))
    tabq.add(task("Pass", gate.wait))
    work("--follow")
    work("--follow")
    gate.reached()
    gate.reached()
    gate.release(2)
    alerts = {alert["event"]: alert for alert in (inbox.next(), inbox.next())}
    assert set(alerts) == {"stopped", "drained"}
    stopped = alerts["stopped"]
    assert (stopped["item"], stopped["outcome"]) == (bad, "error")
    assert "it broke" in stopped["message"] and f"tabq retry -t test {bad}" in stopped["fix"]
    assert events_so_far(tabq, inbox) == []


def test_a_pause_by_tabq_also_if_one_command_sees_it_late(tabq, work, inbox):
    tabq.run("set", "max_turns", "1")
    tabq.run("pause")
    tabq.add(task("One"))
    parked = tabq.add(task("Two"))
    work("--follow")
    late = work("--follow")
    until_workers(tabq, 2)
    late.send_signal(signal.SIGSTOP)
    tabq.run("resume")
    alert = inbox.next()
    assert alert["event"] == "paused" and "max_turns" in alert["message"]
    tabq.until(lambda ls: len(ls["items"]) == 1)
    late.send_signal(signal.SIGCONT)
    late.terminate()
    finish(late, 1)
    tabq.run("set", "max_turns", "off")
    tabq.run("edit", parked, "--in", "1h")
    assert events_so_far(tabq, inbox) == []


def test_a_dependency_that_can_never_be_met(tabq, work, inbox):
    first = tabq.add(task("First"), "--in", "1h")
    waiting = tabq.add(task("Wait"), "--after", first)
    work("--follow")
    work("--follow")
    until_workers(tabq, 2)
    tabq.run("rm", first)
    alert = inbox.next()
    assert (alert["event"], alert["item"]) == ("stuck", waiting)
    assert events_so_far(tabq, inbox) == []


def test_the_end_of_a_night_that_leaves_items_waiting(tabq, work, inbox):
    tabq.add(task("Wait"), "--after", tabq.add(task("Fail", "exit 1")))
    finish(work(), 1)
    assert {inbox.event(), inbox.event()} == {"stopped", "stuck"}


def test_a_long_item_but_not_a_long_night(tabq, agent, work, request):
    clock = tabq.drive_clock()
    inbox = request.getfixturevalue("inbox")
    tabq.run("set", "notify_after", "10m")
    tabq.run("set", "idle_timeout", "off")
    gate = agent.gate()
    ids = [tabq.add(task("Slow", gate.wait)) for _ in range(2)]
    work()
    gate.reached()
    clock.advance(400)
    gate.release()
    gate.reached()
    clock.advance(660)
    alert = inbox.next()
    assert (alert["event"], alert["item"]) == ("old", ids[1])
    assert "11m" in alert["message"] and "tabq cancel" in alert["fix"]
    gate.release()
    assert inbox.event() == "drained"


def test_a_question_comes_with_its_text_and_the_denial_is_shown(tabq, repo, inbox):
    tabq.run("set", "ask_timeout", "0")
    id = tabq.add(r'tool("Bash", {"command": "rm -rf \x1b[2J"}, permission="ask"); say("I could not.")')
    claude = tabq.home / "claude"
    claude.write_text(f'#!/bin/sh\nexec {sys.executable} {SCRIPTED_CLAUDE} "$@"')
    claude.chmod(0o755)
    command = tabq.start("work", "--", claude, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    [line], errors = finish(command, 1)
    alerts = {alert["event"]: alert for alert in (inbox.next() for _ in range(3))}
    assert set(alerts) == {"dialog", "stopped", "drained"}
    asked = alerts["dialog"]
    assert asked["item"] == id and r"rm -rf \x1b[2J" in asked["message"] and asked["message"] in errors
    assert "attach" not in asked["fix"]
    assert line.startswith(f"{id}  blocked") and "(denied Bash" in line


def test_a_notify_command_that_fails_is_reported(tabq, work):
    tabq.run("set", "notify", "exit 3")
    tabq.add(task("Look"))
    errors = work("--follow").stderr
    assert any("The notify command failed: exit status 3" in line for line in errors)
