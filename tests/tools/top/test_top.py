"""tabq top, driven by keys under tmux."""

import re
import signal

from support.process import kill_and_wait


def lists_tabs(top, *wanted):
    """Waits for these tabs in this order, each after its `!` and cursor marks."""

    def tabs(screen):
        rows = screen.partition("WHY\n")[2].split("\n\n")[0].splitlines()
        return tuple(row[:2].strip() + row[3:].split("  ")[0] for row in rows)

    top.until(lambda screen: tabs(screen) == wanted)


def test_each_key_changes_the_queue_and_the_change_is_on_disk(tabq, pane):
    clock = tabq.drive_clock()
    for text in ("one", "two", "three"):
        tabq.add(text)
    top = pane("tabq top")
    top.shows("no-agent", "three")

    top.type("afour\x1b\rlines\r")
    top.shows("Queued item 4.", "four (+1 line)")
    top.press("Tab", "Down", "e")
    top.type(" more\r")
    top.shows("Saved item 2.")
    top.press("J", "J", "K")
    top.shows("Item 2 is at position 3.", "3 of 4")
    assert tabq.texts() == ["one", "three", "two more", "four\nlines"]
    top.press("m", "y")
    top.shows("Merged into item 2.")
    top.press("n")
    top.shows("Item 2 goes next.", "1 of 3")
    top.press("Down", "d", "n", "p")
    top.shows("Parked item 1.")
    top.press("End", "d")
    top.shows("Remove item 3? y/n")
    top.press("y", "Space")
    top.shows("and paused")

    tabq.kill_broker()
    tabq.delete_segments()
    listing = tabq.json("ls")
    assert listing["paused"]
    assert [(item["text"], item["state"]) for item in listing["items"]] == [
        ("two more\n\nfour\nlines", "queued"),
        ("one", "parked"),
    ]
    # top takes the rebuilt tab's Resume action for a new one, and guards it.
    clock.advance(1)
    top.shows("for 1s")
    clock.advance(1)
    top.press("Space")
    top.shows("Resumed.")
    top.press("q")
    top.shows("exit 0")
    assert (top.format("alternate_on"), top.format("cursor_flag")) == ("0", "1")
    top.paste("plain")
    assert "200~" not in top.shows("plain")


def test_a_tab_that_needs_a_person_goes_first_until_retry_or_skip(tabq, pane, start_agent):
    clock = tabq.drive_clock()
    tabq.run("set", "settle", "0")
    tabq.run("pause", "-t", "alpha")
    start_agent()
    top = pane("tabq top -t test")
    top.shows("alpha", "ready")
    lists_tabs(top, "alpha", "›test")

    id = tabq.add("try this")
    for key, said in (("r", "queued again"), ("s", "Skipped")):
        tabq.until(lambda ls: ls["started"] and ls["hold"] == "working")
        top.shows("active")
        top.press("e")
        top.shows("is active, so it cannot be edited")
        tabq.run("report", "error", "--detail", "not logged in")
        top.shows("stopped (error)", "not logged in", "1 needs you")
        lists_tabs(top, "!›test", "alpha")
        clock.advance(1)
        top.press(key)
        top.shows(said)
    assert [(turn["id"], turn["outcome"]) for turn in tabq.json("log")] == [(id, "error")]
    top.lacks("needs you")
    lists_tabs(top, "alpha", "›test")


def test_the_countdown_and_the_age_follow_the_clock(tabq, pane, start_agent):
    clock = tabq.drive_clock()
    tabq.run("set", "countdown", "12s")
    start_agent()
    clock.advance(1)
    tabq.add("soon")
    tabq.until_hold("countdown")
    clock.advance(8)
    top = pane("tabq top")
    top.shows("countdown for 8s, sends in 4s")
    clock.advance(1)
    top.shows("countdown for 9s, sends in 3s")
    top.press("a")
    tabq.until_hold("editing")
    top.press("Escape")
    top.shows("sends in 12s")


def test_tabs_come_and_go(tabq, pane):
    top = pane("tabq top")
    top.shows("No tabs.")
    assert tabq.json("status") == []
    tabq.add("in b", "-t", "b")
    top.shows("in b")
    tabq.add("in A 界", "-t", "A 界")
    top.shows("2 tabs", "2 need you", "in b")
    lists_tabs(top, "!A 界", "!›b")

    top.type("astill mine")
    top.shows("still mine")
    tabq.run("drop", "-t", "b", "--force")
    top.shows("1 tab,", "in A 界")
    top.press("Enter")
    top.shows("2 tabs")
    assert tabq.texts("-t", "b") == ["still mine"]


def test_a_conflict_keeps_the_text(tabq, pane):
    clock = tabq.drive_clock()
    id = tabq.add("first")
    tabq.add("second")
    top = pane("tabq top")
    top.shows("second")
    top.type("e, mine")
    top.shows("first, mine")
    tabq.run("edit", id, "theirs")
    top.type("\r\r!")
    top.shows("first, mine!")
    top.press("BSpace", "Enter")
    top.shows("was changed meanwhile", "first, mine")
    assert tabq.texts() == ["theirs", "second"]
    tabq.run("mv", id, 2)
    clock.advance(1)
    top.press("Enter")
    top.shows("Saved item 1.", "2 of 2")
    assert tabq.texts() == ["second", "first, mine"]

    top.type("e again")
    top.shows("mine again")
    tabq.run("rm", id)
    top.press("Enter")
    top.shows("has gone meanwhile", "mine again")
    clock.advance(1)
    top.press("Enter")
    top.shows("Queued item 3.")
    assert tabq.texts() == ["second", "first, mine again"]


def test_an_agent_that_dies_with_the_broker_down_is_noticed(tabq, pane, start_agent):
    runner = start_agent()
    top = pane("tabq top")
    top.shows("ready")
    runner.send_signal(signal.SIGSTOP)
    tabq.run("broker", "stop")
    kill_and_wait(runner.pid)
    top.shows("no-agent")
    assert tabq.broker_pid() is None


def test_attach_runs_on_the_same_terminal_and_returns_to_top(tabq, pane, start_agent):
    tabq.run("pause", "-t", "zed")
    start_agent()
    top = pane("tabq top")
    top.shows("ready")
    top.press("A")
    top.shows("I am the agent")
    top.press("C-\\")
    top.shows("ready", "A attach")
    top.press("Down", "A")
    top.shows("tabq: no agent")
    top.press("a")
    top.paste("two\nlines")
    top.press("Enter")
    top.shows("two (+1 line)")


def test_ctrl_z_gives_the_shell_back(tabq, pane):
    tabq.add("something")
    shell = pane("PS1='ready> ' bash --norc")
    shell.type("tabq top\r")
    shell.shows("something")
    shell.press("C-z")
    shell.shows("Stopped")
    shell.type("fg\r")
    shell.shows("something")
    shell.press("p")
    shell.shows("Parked item 1.")


def test_colour_only_where_it_is_wanted(tabq, pane):
    tabq.add("something")
    for env, coloured in (({}, True), ({"NO_COLOR": "1"}, False)):
        top = pane("tabq top", env=env)
        top.shows("something", "q quit")
        assert bool(re.search(r"\x1b\[3[1-7]m", top.screen("-e"))) == coloured
        assert "\n!› test" in top.screen()


def test_it_says_when_it_cannot_draw(tabq, pane):
    assert "top needs a terminal" in tabq.run("top", status=2).stderr
    assert "compose needs a terminal" in tabq.run("compose", status=2).stderr
    pane("TERM=dumb tabq top; TERM=nosuch tabq compose").shows('type "dumb"', 'type "nosuch"', "exit 2")
    assert not tabq.state_dir.exists()
