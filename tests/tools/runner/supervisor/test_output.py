"""What `tabq work` prints on a pipe and on a terminal."""

import fcntl
import os
import re

from support.work import finish, set_aside, task


def test_a_pipe_gets_one_plain_line_for_each_item(tabq, work):
    tabq.add(task("Add a", "echo a > a"))
    tabq.add(task("Look only"))
    tabq.add(task("Not needed"), "--if", "false")
    tabq.add(task("Break \u202eit", "echo b > b"), "--check", r"printf 'one\ntwo \033[2J\n'; exit 7")
    lines, errors = finish(work(), 1)
    assert lines[:3] == ["1  ok  Add a", "2  ok  Look only (changed nothing)", "3  dropped  Not needed"]
    [last] = lines[3:]
    assert last.startswith("4  check-failed  Break ") and r"two \x1b[2J" in last and last.isprintable()
    assert "2 done, 1 dropped, 1 set aside; see `tabq review -t test`" in errors


def test_a_reader_that_has_gone_stops_nothing(tabq, repo, work):
    ids = [tabq.add(task("Add", f"echo > {name}")) for name in "abc"]
    repo.make_dirty()
    reader, writer = os.pipe()
    os.close(reader)
    command = work(stdout=writer, stderr=writer)
    os.close(writer)
    assert command.wait(30) == 0
    assert repo.landed() == ids


def test_a_reader_that_has_stalled_stops_nothing_and_misses_nothing(tabq, work, inbox):
    for _ in range(3):
        tabq.add(task("Look"))
    reader, writer = os.pipe()
    filler = b"\n" * fcntl.fcntl(writer, fcntl.F_GETPIPE_SZ)
    os.write(writer, filler)
    command = work(stdout=writer)
    os.close(writer)
    assert inbox.event() == "drained"
    with open(reader, "rb") as pipe:
        assert pipe.read().count(b"Look") == 3
    finish(command, 0)


def rows(screen):
    return [line for line in screen.splitlines() if line and "may sleep" not in line]


def test_a_terminal_has_a_live_line_for_each_worker_under_the_finished_items(tabq, agent, pane):
    gate = agent.gate()
    tabq.add(task("Quick", "echo a > a"))
    slow = tabq.add(task("Slow 日本語 \u202e" + "long " * 30, gate.wait))
    user = pane(f"yes '' | head -30; tabq work -j 2 -- {agent.path}", columns=200)
    screen = user.shows("1 done, 1 to go", "working", "idle")
    assert rows(screen)[0] == "1  ok  Quick" and len(rows(screen)) == 4
    assert re.search(rf"^{slow}  working +\d+s  Slow 日本語", screen, re.MULTILINE)

    # Enter moves the cursor, and tmux rewraps the lines at each new width.
    user.press("Enter")
    for columns in (30, 12, 200):
        user.resize(columns, 24)
        user.until(
            lambda screen, columns=columns: ("long long" in screen) == (columns == 200) and "1 done" in screen
        )
    everything = user.screen("-J", "-S", "-")
    assert everything.count("working") == everything.count("1 done") == everything.count("Quick") == 1

    gate.release()
    screen = user.shows("exit 0")
    assert "to go" not in screen and "idle" not in screen and "2 done; see" in screen


def test_more_workers_than_rows_still_show_the_count(tabq, agent, pane):
    user = pane(f"tabq work -j 6 --follow -- {agent.path}", rows=4)
    user.until(lambda screen: screen.count("idle") == 2 and "Waiting for more" in screen)
    tabq.run("pause")
    user.shows("The tab is paused")
    assert user.screen("-S", "-").count("idle") == 2


def test_ctrl_z_clears_the_live_lines_and_ctrl_c_interrupts(tabq, agent, pane):
    gate = agent.gate()
    id = tabq.add(task("Slow", gate.wait))
    user = pane("PS1='ready> ' exec bash --norc")
    user.shows("ready>")
    user.type(f"tabq work -- {agent.path}\n")
    user.shows("working")
    user.press("C-z")
    assert "working" not in user.shows("Stopped")
    user.type("fg\n")
    user.shows("working")
    user.press("C-c")
    assert "working" not in user.shows("interrupted", "1 set aside; see")
    assert set_aside(tabq) == {id: "interrupted"}
