"""An agent that gives its status in its title and the rest on its screen, as Gemini CLI does."""

import pytest

from support.outcomes import stopped

BOX = "\r\n\r\n >   \x1b[38;5;248mType your message\x1b[m\r\n\r\n footer\x1b[2A\x1b[4G"
READY, WORKING = "\x1b]0;◇  Ready\a", "\x1b]0;✦  Working…\a"
SPINNER = " ⠼ Thinking..."


@pytest.fixture
def submit(tabq, agent, start):
    """A function that draws some rows, submits the first item, and returns a function that redraws."""

    def show(title, *rows, box=BOX):
        agent.set(picture="\x1b[2J\x1b[H" + "\r\n".join(rows) + box + title)

    def run(*rows):
        start("gemini", boot=False)
        show(READY, *rows)
        tabq.add("first")
        agent.until_read("first")
        show("", *rows, box="\r\n > first ")
        agent.until_prompts(1)
        return show

    return run


@pytest.fixture
def draw(submit):
    """A function that draws rows above Gemini's box, during the first item's turn."""
    show = submit()
    show(WORKING)
    return show


@pytest.mark.parametrize(
    ("rows", "outcome", "detail"),
    [
        (["✕ [API Error: not", "  found]", "", "ℹ This request failed."], "error", "[API Error: not found]"),
        (["  the end of a long error about your quota", "ℹ This request failed."], "limit", "your quota"),
        (["✦ half", "", "ℹ Request cancelled."], "interrupted", ""),
    ],
)
def test_the_last_entry_gives_the_outcome(tabq, draw, rows, outcome, detail):
    draw(READY, *rows)
    assert stopped(tabq) == outcome
    assert detail in tabq.run("why").stdout


def test_a_turn_ends_when_its_spinner_has_gone_and_an_older_error_is_not_its_own(tabq, draw):
    draw(READY, "✕ old", " > first", " ⠼ Thinking...")
    tabq.run("wait", "--timeout", "700ms", status=3)
    draw("", "✕ old", " > first", "✦ Shall I", "  go on?", "", "            ? for shortcuts")
    tabq.run("wait")
    assert [(turn["outcome"], turn["detail"]) for turn in tabq.json("log")] == [("ok", "Shall I go on?")]


def test_a_title_that_sticks_at_working_does_not_hold_a_finished_turn(tabq, draw):
    draw("", " > first", SPINNER)
    tabq.run("wait", "--timeout", "700ms", status=3)
    draw("", " > first", "✦ new")
    tabq.run("wait", "--timeout", "20s")
    assert [(turn["outcome"], turn["detail"]) for turn in tabq.json("log")] == [("ok", "new")]


@pytest.mark.parametrize(
    ("before", "after", "box"),
    [
        ([], ["✦ half"], BOX),
        ([SPINNER], ["✦ half", SPINNER], BOX),
        ([SPINNER], ["✦ half", "  Shell (Focused)"], BOX),
        ([SPINNER], ["✦ half"], ""),
    ],
    ids=["no spinner ever", "a frozen spinner", "a focused shell", "no box"],
)
def test_a_still_screen_alone_ends_no_turn(tabq, draw, before, after, box):
    draw("", " > first", *before)
    tabq.run("wait", "--timeout", "700ms", status=3)
    draw("", " > first", *after, box=box)
    tabq.run("wait", "--timeout", "4500ms", status=3)
    # The time that the screen was still until now does not count towards the wait that starts here.
    draw("", " > first", "✦ whole")
    tabq.run("wait", "--timeout", "700ms", status=3)
    assert "is working" in tabq.json("why")["reason"]


def test_a_turn_that_never_reached_the_title_is_read_from_the_screen(tabq, submit):
    submit(" > older", "✦ old")("", " > older", "✦ old", " > first", "✦ new")
    tabq.run("wait")
    assert [(turn["outcome"], turn["detail"]) for turn in tabq.json("log")] == [("ok", "new")]


@pytest.mark.parametrize(
    ("before", "after"),
    [([" > first", "✦ old"], []), ([" > older", "✦ old"], [" > first"]), ([], [" > other", "✦ first"])],
)
def test_no_other_answer_stands_for_that_turn(tabq, submit, before, after):
    tabq.run("set", "confirm_timeout", "2s")
    submit(*before)("", *before, *after)
    assert stopped(tabq) == "unconfirmed"


def test_vims_normal_mode_is_named(tabq, draw):
    draw(READY, "✦ done", box=BOX.replace("Type your message", "Press 'i' for INSERT mode."))
    tabq.until_hold("unknown-screen")
    assert "vim's normal mode" in tabq.run("why").stdout
