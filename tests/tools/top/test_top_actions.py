"""top acts on what it showed. The clock is driven, so what appears stays new until time is advanced."""

import pytest

TOO_SOON = "only just appeared"


@pytest.fixture(autouse=True)
def clock(tabq):
    driven = tabq.drive_clock()
    tabq.run("set", "settle", "0")
    return driven


def end_turn(tabq, id, *status):
    tabq.until_working(id)
    tabq.run("report", *status)


def test_a_second_press_does_not_skip_the_next_failure(tabq, pane, start_agent, clock):
    start_agent()
    first, second = tabq.add("one"), tabq.add("two")
    end_turn(tabq, first, "error", "--detail", "first failure")
    top = pane("tabq top")
    top.shows("first failure", "r retry  s skip")
    top.press("s")
    end_turn(tabq, second, "error", "--detail", "second failure")
    top.shows("second failure")
    top.press("s")
    assert TOO_SOON in top.until(lambda screen: TOO_SOON in screen or "Skipped item 2" in screen)
    assert tabq.texts() == ["two"]
    clock.advance(1)
    top.press("s")
    top.shows("Skipped item 2.")


def test_the_item_that_slides_under_the_cursor_takes_no_key_at_once(tabq, pane, clock):
    for text in ("one", "two"):
        tabq.add(text)
    top = pane("tabq top")
    top.shows("two")
    tabq.run("rm", 1)
    top.shows("1 of 1")
    top.press("n")
    assert TOO_SOON in top.until(lambda screen: TOO_SOON in screen or "goes next" in screen)
    clock.advance(1)
    top.press("p", "p")
    top.shows("Unparked item 2.")


@pytest.mark.parametrize("key", ["d", "m"])
def test_a_confirmation_is_for_the_item_as_it_was_shown(tabq, pane, key):
    for text in ("one", "two"):
        tabq.add(text)
    top = pane("tabq top")
    top.shows("two")
    top.press(key)
    top.shows("y/n")
    tabq.run("edit", 1, "now it matters")
    top.press("y")
    assert "changed" in top.lacks("y/n")
    assert tabq.texts() == ["now it matters", "two"]


def test_undo_brings_back_a_removal_and_cancelled_text(tabq, pane, clock):
    tabq.add("one", "--check", "make")
    tabq.add("two")
    top = pane("tabq top")
    assert "u undo" not in top.shows("two")
    top.press("d", "y")
    top.shows("u brings it back", "1 of 1")
    top.type("asecond thoughts")
    top.press("Escape")
    top.shows("Dropped the text")
    for count in (2, 3):
        clock.advance(1)
        top.press("u")
        top.shows("Brought back 1 item.", f" of {count} ")
    items = tabq.json("ls")["items"]
    assert [(item["text"], item["state"]) for item in items] == [
        ("one", "queued"),
        ("two", "queued"),
        ("second thoughts", "parked"),
    ]
    assert items[0]["attributes"] == {"check": "make"}


def test_going_on_after_a_bad_turn_leaves_the_pause(tabq, pane, start_agent):
    start_agent()
    tabq.run("pause")
    tabq.run("report", "working")
    tabq.run("report", "error")
    top = pane("tabq top")
    top.shows("bad-turn")
    top.press("Space")
    assert tabq.until(lambda ls: ls["hold"] != "bad-turn")["paused"]


def test_the_end_of_a_check_s_output_shows_as_lines(tabq, pane, start_agent):
    start_agent()
    id = tabq.add("job", "--check", r"seq 200; printf 'FAILED\t\033[2Jtest_x\n'; exit 1")
    end_turn(tabq, id, "done")
    screen = pane("tabq top").shows("failed its check", "q quit")
    assert "\n     199\n     200\n     FAILED" in screen
    assert "`tabq why -t test --full`" in screen
    assert "stopped (check-failed)" in screen


def test_the_last_agent_can_be_started_and_a_due_time_is_counted_down(tabq, pane, start_agent):
    runner = start_agent()
    runner.terminate()
    runner.wait(30)
    tabq.add("later", "--in", "2h")
    top = pane("tabq top")
    top.shows("S start")
    top.press("S")
    try:
        top.shows("scheduled for 0s, goes on in 2h")
        assert tabq.run("status", "--line").stdout == "test: scheduled 2h (1)\n"
    finally:
        tabq.run("kill")
