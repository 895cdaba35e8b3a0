"""The popup beside a running agent."""

import os
import signal
import subprocess

import pytest

from support.process import kill_and_wait


def holds(popup, hold):
    return popup.until(lambda shown: shown["hold"].startswith(hold))


def test_two_popups_show_one_countdown_and_one_pause_and_one_item_is_sent(tabq, open_popup, start_agent):
    clock = tabq.drive_clock()
    tabq.run("set", "countdown", "12s")
    start_agent()
    clock.advance(1)
    first = open_popup()
    id = tabq.add("A")
    tabq.add("B")
    first.shows(timer="Sends in 12s")
    clock.advance(8)
    second = open_popup()
    for popup in (first, second):
        popup.shows(timer="Sends in 4s")

    first.click("Pause")
    for popup in (first, second):
        holds(popup, "paused")
        popup.offers("Resume")
        popup.shows(timer="")
    second.click("Resume")
    for popup in (first, second):
        popup.shows(timer="Sends in 12s")
    clock.advance(12)
    tabq.until_working(id)
    for popup in (first, second):
        popup.shows(rows=["A · #1 · active", "B · #2 · queued"])
    tabq.run("report", "done")
    for popup in (first, second):
        popup.shows(rows=["B · #2 · queued"])
    assert [turn["text"] for turn in tabq.json("log")] == ["A"]


def test_typing_holds_the_tab_until_the_text_or_the_popup_is_gone(tabq, open_popup, start_agent):
    start_agent()
    watcher, typist = open_popup(), open_popup()
    typist.type("x")
    holds(watcher, "editing")
    typist.press("Escape")
    holds(watcher, "ready")
    typist.press("ctrl+z")
    holds(watcher, "editing")
    id = tabq.add("waits")
    watcher.shows(rows=["waits · #1 · queued"])
    kill_and_wait(typist.process.pid)
    tabq.until_working(id)


def test_retry_skip_and_the_end_of_a_limit_s_wait(tabq, open_popup, start_agent):
    clock = tabq.drive_clock()
    tabq.run("set", "on_limit", "wait")
    start_agent()
    clock.advance(1)
    popup = open_popup(env={"TZ": "UTC"})
    id = tabq.add("try this")
    tabq.until_working(id)
    tabq.run("report", "error", "--detail", "<h1>no</h1>")
    assert "<h1>no</h1>" in holds(popup, "stopped")["reason"]
    popup.click("Retry")
    clock.advance(1)
    tabq.until(lambda ls: ls["hold"] == "working" and ls["started"])
    tabq.run("report", "limit")
    popup.until(lambda shown: shown["timer"].startswith("Goes on at") and shown["timer"].endswith("08:01"))
    popup.offers("Skip")
    popup.press("alt+s")
    popup.lists()
    assert [turn["outcome"] for turn in tabq.json("log")] == ["limit"]


def test_on_stop_appears_when_a_turn_ends_and_leaves_the_keyboard(tabq, desktop, open_popup, start_agent):
    start_agent()
    other = open_popup("-t", "other")
    id = tabq.add("one")
    tabq.until_working(id)
    popup = open_popup("--on-stop")
    assert popup.shown == {"visible": False}

    def ends_the_turn_quietly(typed):
        tabq.run("report", "done")
        window = popup.shows(visible=True)["window"]
        desktop.xdotool("search", "--sync", "--onlyvisible", "--name", "^test: ")
        other.type(typed[-1])
        other.shows(text=typed, active=True)
        assert int(desktop.xdotool("getactivewindow")) != window

    ends_the_turn_quietly("a")
    # It has had the keyboard once, which a window manager may take as a reason to give it again.
    popup.focus()
    popup.press("Escape")
    popup.shows(visible=False)
    other.focus()
    tabq.until_working(tabq.add("two"))
    ends_the_turn_quietly("ab")

    tabq.add("three")
    popup.shows(visible=False)
    assert popup.process.poll() is None


@pytest.mark.parametrize("ending", ["done", "error"])
def test_on_stop_appears_for_a_turn_that_it_never_saw_start(tabq, open_popup, start_agent, ending):
    start_agent()
    popup = open_popup("--on-stop")
    popup.process.send_signal(signal.SIGSTOP)
    os.waitpid(popup.process.pid, os.WUNTRACED)
    tabq.until_working(tabq.add("one"))
    tabq.run("report", ending)
    tabq.until(lambda ls: ls["current"] is None or ls["hold"] == "stopped")
    popup.process.send_signal(signal.SIGCONT)
    popup.shows(visible=True)


def test_tabq_popup_starts_it(tabq, desktop):
    process = tabq.start("popup", env={"DISPLAY": desktop.display}, stderr=subprocess.DEVNULL)
    window = desktop.xdotool("search", "--sync", "--onlyvisible", "--name", "^test: no-agent - tabq$")
    desktop.xdotool("windowactivate", "--sync", window, "key", "Escape")
    assert process.wait() == 0
