"""tabq compose, and the editor that it shares with top."""

import os
import random
import signal

import pytest

from support.process import kill_and_wait


@pytest.fixture
def compose(pane):
    def start(**options):
        started = pane("tabq compose", **{"columns": 60, "rows": 10, **options})
        started.shows("Queue a prompt")
        return started

    return start


def test_enter_queues_and_leaves_and_the_tab_is_held_meanwhile(tabq, compose, start_agent):
    start_agent()
    composer = compose()
    tabq.add("waits")
    composer.shows("editing", "queued  waits")
    composer.type("first\nsecond\x1b\rthird\r")
    composer.shows("exit 0")
    assert tabq.until_hold("working")["items"][1]["text"] == "first\nsecond\nthird"


@pytest.mark.parametrize("key", ["\x1b", "\x03", "\x07", "\x1b[27u", "\x1b[103;5u", "\x1b[27;5;103~"])
def test_esc_and_the_hotkey_leave_in_any_encoding(tabq, compose, key):
    tabq.run("set", "compose_key", "ctrl-g")
    composer = compose()
    composer.type("not\x11 this")
    composer.shows("not this")
    composer.type(key)
    composer.shows("exit 0")
    assert tabq.texts() == []


def test_the_editor_s_keys(tabq, compose):
    composer = compose(env={"LC_ALL": "C"})
    composer.type("alpha 界面 e\u0301 👨‍👩‍👧 wrong")
    composer.press("C-w", "BSpace", "BSpace", "Left", "Left")
    composer.type("<\x1bOD\x1b[3~[")
    composer.press("Home", "C-Right", "C-k", "C-a", "C-y", "C-j", "Up", "DC")
    # A mouse report, a focus report, a key's release, and then kitty's Shift+Enter and Shift+x.
    composer.type("\x1b[<0;5;5M\x1b[M !!\x1b[I\x1b[97;1:3u\x1b[13;2u\x1b[120;2u\r")
    composer.shows("exit 0")
    assert tabq.texts() == ["X界面 [e\u0301 \nalpha"]


def test_a_paste_is_text_and_never_keys(tabq, compose):
    lines = "".join(f"line {number}\t界\n" for number in range(3000))
    composer = compose()
    composer.paste(lines + "\x1b[2J")
    composer.shows("line 2999", r"\x1b[2J")
    composer.press("Enter")
    composer.shows("U+001B", "3001")
    composer.press("C-u")
    composer.paste("x" * (1 << 20))
    composer.shows("limit of 1 MiB", "line 2999")
    composer.press("Enter")
    composer.shows("exit 0")
    assert tabq.texts() == [lines.strip()]


def test_the_list_has_top_s_keys_and_the_prompt_stays(tabq, compose):
    for text in ("one", "two"):
        tabq.add(text)
    composer = compose()
    composer.type("half\tJe more\r")
    composer.shows("Saved item 1.", "> half")
    composer.type("\t done\r")
    composer.shows("exit 0")
    assert tabq.texts() == ["two", "one more", "half done"]


def test_the_hold_ends_with_the_process_and_a_hang_up_parks_the_text(tabq, compose, start_agent):
    start_agent()
    composer = compose()
    tabq.until_hold("editing")
    kill_and_wait(composer.program_pid())
    tabq.until_hold(None)

    composer = compose()
    composer.type("half a thought")
    composer.shows("half a thought")
    os.kill(composer.program_pid(), signal.SIGHUP)
    composer.shows("exit 0")
    assert [(item["text"], item["state"]) for item in tabq.json("ls")["items"]] == [
        ("half a thought", "parked")
    ]


def test_it_wraps_again_at_each_size(tabq, compose):
    composer = compose()
    composer.type("界" * 20 + " and words")
    composer.shows("界" * 20 + " and words")
    composer.resize(25, 8)
    composer.shows(f" > {'界' * 10}\n   {'界' * 10}\n   and words\n")
    composer.until(lambda _: (composer.format("cursor_x"), composer.format("cursor_y")) == ("12", "3"))
    for size in ((2, 2), (5, 1), (60, 10)):
        composer.resize(*size)
        composer.press("Up", "C-End", "Tab", "Down", "Tab")
    composer.type("!\r")
    composer.shows("exit 0")
    assert tabq.texts() == ["界" * 20 + " and words!"]


def test_random_keys_and_sizes_leave_it_working(tabq, compose):
    for text in ("界" * 50, "two\nlines"):
        tabq.add(text)
    composer = compose()
    keys = ["word ", "界", "👍🏽", "\u0301", "x" * 70, "\n", "\x7f", "\x17", "\x15", "\x0b", "\x19", "\x04"]
    keys += [f"\x1b[{code}" for code in ("A", "B", "C", "D", "H", "F", "5~", "6~", "1;5C", "1;5D", "1;5H")]
    chance = random.Random(5)
    for _ in range(60):
        composer.resize(chance.randint(1, 70), chance.randint(1, 12))
        composer.type("".join(chance.choices(keys, k=25)))
    composer.resize(60, 10)
    composer.type("\x1b[1;5F the end\r")
    composer.shows("exit 0")
    assert tabq.texts()[2].endswith("the end")
