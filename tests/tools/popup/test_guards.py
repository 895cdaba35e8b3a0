"""A click or a key acts only on what the person has seen, and the popup draws the tab's own actions."""

import os
import signal


def stop_on(tabq, id, *report):
    tabq.until_working(id)
    tabq.run("report", "error", *report)
    tabq.until(lambda ls: ls["hold"] == "stopped")


def test_skip_leaves_a_failure_that_was_not_shown(tabq, open_popup, start_agent):
    start_agent()
    first, second = tabq.add("first"), tabq.add("second")
    stop_on(tabq, first)
    popup = open_popup()
    popup.offers("Skip")
    popup.process.send_signal(signal.SIGSTOP)
    os.waitpid(popup.process.pid, os.WUNTRACED)
    tabq.run("skip")
    stop_on(tabq, second)
    popup.press("alt+s", "x")
    popup.process.send_signal(signal.SIGCONT)
    popup.shows(text="x")
    assert tabq.texts() == ["second"]

    popup.until(lambda shown: f"Item {second}" in shown["reason"])
    at_first = next(shown for shown in popup.earlier if f"Item {second}" in shown.get("reason", ""))
    assert {"Retry", "Skip"} <= set(at_first["blocked"])
    popup.click("Skip")
    popup.lists()


def test_alt_enter_twice_on_a_conflict_overwrites_nothing(tabq, open_popup):
    id = tabq.add("old")
    popup = open_popup()
    popup.press("alt+l", "Home", "Return", "1")
    popup.shows(text="old1")
    tabq.run("edit", id, "theirs")
    popup.press("alt+Return", "alt+Return", "2")
    popup.until(lambda shown: shown["text"].endswith("2"))
    assert tabq.texts() == ["theirs"]
    assert popup.shows_error("was changed meanwhile")["error"].endswith("\ntheirs")
    popup.click("Save")
    popup.lists("old12")


def test_a_key_pressed_twice_acts_once(tabq, open_popup):
    for text in "abc":
        tabq.add(text)
    tabq.run("set", "canned.1", "go on")
    popup = open_popup()
    popup.offers("1  go on")
    popup.press("alt+l", "Home", "Delete", "Delete", "alt+1", "alt+1", "alt+w", "x")
    popup.shows(text="x")
    assert tabq.texts() == ["go on", "b", "c"]


def test_undo_brings_back_a_removal_with_its_ids(tabq, open_popup):
    for text in "abc":
        tabq.add(text)
    popup = open_popup()
    popup.press("alt+l", "Home", "shift+Down", "Delete")
    popup.lists("c")
    popup.click("Undo")
    popup.shows(rows=["a · #1 · queued", "b · #2 · queued", "c · #3 · queued"])


def test_go_on_and_resume_each_lift_only_their_own_hold(tabq, open_popup, start_agent):
    start_agent()
    tabq.run("pause")
    tabq.run("report", "working")
    tabq.run("report", "error")
    popup = open_popup()
    popup.click("Resume")
    assert tabq.until(lambda ls: not ls["paused"])["hold"] == "bad-turn"
    popup.click("Pause")
    tabq.until(lambda ls: ls["paused"])
    popup.click("Go on")
    tabq.until(lambda ls: ls["hold"] == "paused")


def test_a_canned_prompt_goes_first_but_waits_for_the_end_of_a_pause(tabq, open_popup, start_agent):
    start_agent()
    tabq.run("pause")
    tabq.add("planned")
    tabq.run("set", "canned.1", "go on")
    popup = open_popup()
    popup.click("1  go on")
    popup.lists("go on", "planned")
    assert tabq.json("ls")["hold"] == "paused"


def test_send_now_sends_an_item_that_is_due_later(tabq, open_popup, start_agent):
    start_agent()
    id = tabq.add("tomorrow", "--in", "24h")
    open_popup().click("Send now")
    tabq.until_working(id)


def test_a_failed_check_shows_its_end_and_a_way_to_all_of_it(tabq, open_popup, start_agent):
    start_agent()
    tabq.until_working(tabq.add("x", "--check", "seq -f 'passed %g' 199; echo FAILED; false"))
    tabq.run("report", "done")
    popup = open_popup()
    popup.until(lambda shown: "passed 199\nFAILED" in shown.get("excerpt", ""))
    popup.click("Show all")
    popup.until(lambda shown: "passed 1\npassed 2\n" in shown["dialog"])
