"""What reaches a terminal: colour, columns, and items that are not prompts."""

import contextlib
import os
import subprocess
import termios

import pytest

from support.instance import BUILD_DIR

HOSTILE = b"a\x1b]0;title\x07 \xc2\x9b2J \xff\x00 \xe2\x80\xaez"


def on_terminal(tabq, *args, columns=100, **env):
    master, slave = os.openpty()
    termios.tcsetwinsize(slave, (24, columns))
    child = tabq.start(*args, stdout=slave, env=env)
    os.close(slave)
    output = b""
    with contextlib.suppress(OSError):  # A closed PTY reads as EIO.
        while chunk := os.read(master, 1 << 16):
            output += chunk
    os.close(master)
    assert child.wait() == 0
    return output.decode().replace("\r\n", "\n")


@pytest.fixture
def hostile(tabq):
    """The id of an item that only a library can push."""
    push = [BUILD_DIR / "tests" / "push_bytes", "test"]
    env = {**tabq.env, "TABQ_BROKER": str(tabq.program.with_name("tabqd"))}
    return int(subprocess.run(push, input=HOSTILE, env=env, stdout=subprocess.PIPE, check=True).stdout)


def test_colour_is_for_terminals_that_want_it(tabq):
    tabq.add("a")
    assert "\x1b[" in on_terminal(tabq, "ls")
    assert "\x1b" not in on_terminal(tabq, "ls", NO_COLOR="1")
    assert "\x1b" not in on_terminal(tabq, "ls", TERM="dumb")
    assert "\x1b" not in tabq.run("ls").stdout


def test_columns_line_up(tabq):
    widths = {
        "plain": 5,
        "日本語": 6,
        "e\u0301": 1,
        "🚀": 2,
        "👩\u200d💻": 2,
        "🇯🇵": 2,
        "❤\ufe0f": 2,
        "👍🏽": 2,
    }
    for name in widths:
        tabq.run("pause", "-t", name)
    lines = tabq.run("status").stdout.splitlines()
    assert {line.split("-")[0] for line in lines} == {name + " " * (8 - widths[name]) for name in widths}


def test_long_text_is_cut_to_the_terminal(tabq):
    tabq.add("界" * 100 + "\ntwo\nthree")
    row = on_terminal(tabq, "ls", columns=50, NO_COLOR="1").splitlines()[-1]
    assert row.endswith("界… (+2 lines)")
    assert len(row) + row.count("界") in (49, 50)


def test_an_item_is_never_a_terminal_escape(tabq, hostile):
    for args in (["ls"], ["ls", "--json"], ["show", hostile], ["pop"]):
        shown = on_terminal(tabq, *args, NO_COLOR="1")
        assert "title" in shown
        assert shown.replace("\n", "").isprintable()


def test_any_bytes_come_out_exactly(tabq, hostile):
    tabq.add("日本語")
    binary, text = tabq.json("ls")["items"]
    assert binary["text"] == HOSTILE.decode(errors="replace")
    assert bytes.fromhex(binary["data_hex"]) == HOSTILE
    assert "data_hex" not in text
    assert tabq.run("show", hostile, text=False).stdout == HOSTILE
    assert tabq.run("pop", text=False).stdout == HOSTILE


def test_a_terminal_gets_the_options_before_the_text(tabq):
    id = tabq.add("text", "--fresh", "--at", "2099-01-01T12:00:00Z", "--meta", "a=\x1b[2J")
    shown = on_terminal(tabq, "show", id, NO_COLOR="1", TZ="EST5")
    assert shown == "--at 2099-01-01 07:00\n--fresh\n--meta a=\\x1b[2J\n\ntext\n"


def test_export_refuses_what_import_could_not_read(tabq, hostile):
    tabq.add("sound")
    done = tabq.run("export", status=1)
    assert f"item {hostile} " in done.stderr
    assert done.stdout == ""
