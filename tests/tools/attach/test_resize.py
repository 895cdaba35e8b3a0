"""A viewer with a small screen makes nobody lose text, and the size is restored when it leaves."""

import contextlib

from support.attach_client import AttachClient
from support.outcomes import drained

LINES = [f"line {number} " + "日本語 and text " * 5 + "end" for number in range(20)]


@contextlib.contextmanager
def small_viewer(tabq):
    """Takes control at 31x8, and afterwards waits for the agent's screen to be 100x30 again."""
    with contextlib.closing(AttachClient(tabq, {"role": "watch"})) as watcher:
        assert watcher.until("S") == {"columns": 100, "rows": 30}
        with contextlib.closing(AttachClient(tabq, {"role": "control", "columns": 31, "rows": 8})) as viewer:
            assert watcher.until("S") == {"columns": 31, "rows": 8}
            yield viewer
        assert watcher.until("S") == {"columns": 100, "rows": 30}


def shown(tabq):
    return [line for line in tabq.run("tail").stdout.splitlines() if line in LINES]


def test_a_shells_output_survives_a_small_viewer(tabq):
    (tabq.cwd / "lines").write_text("\n".join(LINES) + "\n")
    tabq.run("run", "--detach", "--", "bash")
    tabq.add("cat lines")
    drained(tabq)
    with small_viewer(tabq):
        assert shown(tabq) == LINES
        tabq.add("true")
        drained(tabq)
    tabq.add("stty size > size")
    drained(tabq)
    assert shown(tabq) == LINES
    assert (tabq.cwd / "size").read_text() == "30 100\n"


def test_a_full_screen_programs_text_survives_a_small_viewer(tabq, connect):
    (tabq.cwd / "lines").write_text("\x1b[?1049h" + "\n".join(LINES) + "\ndrawn")
    tabq.run("run", "--detach", "--", "sh", "-c", "cat lines; exec cat")
    connect(role="watch").expect("drawn")
    with small_viewer(tabq):
        assert shown(tabq) == LINES
    assert shown(tabq) == LINES


def test_the_runners_own_terminal_loses_nothing_to_a_small_viewer(tabq, tmux):
    (tabq.cwd / "lines").write_text("\n".join(LINES) + "\ndrawn")
    pane = tmux("echo above the agent; tabq run -- sh -c 'cat lines; exec cat'")
    pane.tmux("set-option", "-w", "scroll-on-clear", "off")  # As in most terminals.
    pane.shows("drawn")
    with small_viewer(tabq):
        pane.until(lambda _: pane.format("alternate_on") == "1")
    pane.until(lambda screen: pane.format("alternate_on") == "0" and "drawn" in screen)
    assert {"above the agent", *LINES} <= {line.strip() for line in pane.screen("-J", "-S-").splitlines()}
