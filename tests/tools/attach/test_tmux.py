"""Attaching and the composer, as a real terminal shows them."""

import shlex

import pytest

from support.outcomes import all_ok, drained


def state(pane):
    """Returns the visible screen, with its colours, and the cursor and modes."""
    flags = ("cursor_x", "cursor_y", "cursor_flag", "alternate_on", "mouse_any_flag", "keypad_cursor_flag")
    return pane.screen("-e"), [pane.format(flag) for flag in flags]


def test_the_queue_drains_while_the_pane_is_gone_and_the_screen_comes_back_whole(tabq, tmux):
    tabq.run("set", "boot_grace", "0")
    tabq.run("set", "spacing", "0")
    (tabq.home / ".bashrc").write_text("PS1='\\[\\e[1;32m\\]agent\\[\\e[m\\]$ '\n")
    tabq.run("run", "--detach", "--", "bash")
    commands = ["mkfifo gate; echo waits; cat gate", "seq 100", "printf '\\e[31m%s\\e[m\\n' 日本語"]
    pane = tmux("tabq attach", (80, 20))
    pane.shows("agent$")
    for command in commands:
        tabq.add(command)
    pane.shows("\nwaits")
    pane.tmux("split-window", "-d", "cat")
    pane.tmux("kill-pane")
    (tabq.cwd / "gate").write_text("opened\n")
    assert drained(tabq) == all_ok(*commands)

    pane = tmux("tabq attach", (80, 20))
    assert pane.shows("日本語\nagent$") + "\n" == tabq.json("why", "--screen")["screen_text"]
    assert "\x1b[31m日本語" in pane.screen("-e")
    numbers = "".join(f"{number}\n" for number in range(1, 101))
    assert "waits\nopened\nagent$ seq 100\n" + numbers in pane.screen("-S-")
    pane.press("echo $((6 * 7))", "Enter")
    pane.shows("agent$ echo $((6 * 7))\n42\nagent$")


def test_a_larger_terminal_is_painted_while_a_smaller_one_is_attached(tabq, tmux, detached):
    detached.set(footer="x" * 70)
    large = tmux("tabq attach")
    large.shows("x" * 70)
    small = tmux("tabq attach", (50, 18))
    small.shows("x" * 48)
    detached.set()
    large.shows("  " + "x" * 48 + "\n" + "x" * 22 + "\n")
    large.press("typed")
    small.shows("typed")
    small.type("\x1c")
    large.until(lambda _: large.format("alternate_on") == "0")
    detached.set()
    large.shows("x" * 70)


@pytest.mark.parametrize("modes", ["", "\x1b[?1049h\x1b[?1000h\x1b[?1h\x1b[?25l"], ids=["main", "alternate"])
@pytest.mark.parametrize("how", ["run", "attach"])
def test_the_composer_queues_a_prompt_and_gives_the_screen_back(tabq, tmux, agent, how, modes):
    run = ["--profile", "claude", "--", *agent.command]
    if how == "attach":
        tabq.run("run", "--detach", *run)
    pane = tmux(shlex.join(["tabq", "run", *run]) if how == "run" else "tabq attach")
    agent.connect()
    agent.call("write", modes)
    agent.set(footer="\x1b[35mfooter\x1b[m")
    agent.say("idle")
    pane.shows("footer")
    tabq.run("add", "--park", "parked before")
    pane.press("fix th")
    pane.shows("fix th")
    before = state(pane)

    pane.press("C-q")
    shown = pane.shows("parked before")
    assert shown.index("fix th") < shown.index("Queue a prompt")
    agent.set(footer="still running")
    pane.shows("still running")
    agent.set(footer="\x1b[35mfooter\x1b[m")
    pane.press("from the composr", "Left", "e", "Enter")
    tabq.until(lambda ls: len(ls["items"]) == 2)
    pane.until(lambda _: state(pane) == before)
    assert tabq.texts() == ["parked before", "from the composer"]
    assert agent.received() == "fix th"
    assert tabq.json("ls")["hold"] == "draft"


def test_the_composer_leaves_what_stood_above_the_agent(tabq, tmux):
    pane = tmux("seq 40; tabq run -- sh -c 'printf prompt:; exec cat'")
    pane.shows("prompt:")
    before = state(pane)
    pane.press("C-q")
    pane.shows("Queue a prompt")
    pane.press("Escape")
    pane.until(lambda _: state(pane) == before)
    assert pane.screen("-S-").split()[:41] == [*map(str, range(1, 41)), "prompt:"]
