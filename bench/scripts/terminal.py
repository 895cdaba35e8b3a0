"""Measures `tabq run` through a terminal, beside a bare PTY and tmux."""

from __future__ import annotations

import fcntl
import os
import pty
import re
import struct
import sys
import termios
import time
from pathlib import Path

from timing import TABQ, Figures, at_rest, main, percentiles, resident_bytes, tabq, time_calls

TMUX = ["tmux", "-S", str(Path.home() / "tmux"), "-f", os.devnull]
WRAPPERS = {
    "bare": [],
    "tabq": [TABQ, "run", "--profile", "generic", "--"],
    "tmux": [*TMUX, "set", "-g", "status", "off", ";", "new"],
}
LINE = b"\x1b[32mok\x1b[0m tests/test_queue.py::test_each_item_goes_to_exactly_one_consumer (0.01 s)\n"


class Terminal:
    """A window of 100x30 with one command in it. bench/run ends the command."""

    def __init__(self, command: list[str]) -> None:
        self.pid, self.fd = pty.fork()
        if self.pid == 0:
            fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("HHHH", 30, 100, 0, 0))
            os.execvp(command[0], command)

    def read_until(self, mark: bytes) -> bytes:
        """Reads until `mark` appears, and returns the end of the output."""
        recent = b""
        while mark not in recent:
            recent = recent[-4096:] + os.read(self.fd, 1 << 16)
        return recent

    def type(self, keys: bytes, until: bytes) -> None:
        os.write(self.fd, keys)
        self.read_until(until)


def shell(wrapper: str, script: str) -> Terminal:
    terminal = Terminal([*WRAPPERS[wrapper], "sh", "-c", f"echo READY; {script}"])
    terminal.read_until(b"READY")
    return terminal


def echo(wrapper: str) -> Figures:
    terminal = shell(wrapper, "read go; stty raw -echo; printf @; exec cat")
    terminal.type(b"\r", until=b"@")
    return time_calls(lambda: terminal.type(b"x", until=b"x"), pause_s=0.002)


def flood(wrapper: str, megabytes: int) -> tuple[Terminal, float]:
    path = Path.home() / "output"
    path.write_bytes(LINE * (10**7 // len(LINE)))
    terminal = shell(wrapper, f"read go; cat {f'{path} ' * (megabytes // 10)}; echo FINISHED; read stop")
    began = time.perf_counter()
    terminal.type(b"\r", until=b"FINISHED")
    return terminal, time.perf_counter() - began


def bulk(wrapper: str) -> Figures:
    return {"megabytes_per_s": 10 / flood(wrapper, 10)[1]}


def gap(_peer: str) -> Figures:
    turns = 10
    for setting in ("spacing", "boot_grace", "settle"):
        tabq("set", setting, "0")
    for _ in range(turns + 1):
        tabq("add", "go")
    agent = [sys.executable, str(Path(__file__).with_name("prompt_agent.py")), str(turns)]
    output = Terminal(WRAPPERS["tabq"] + agent).read_until(b" end")
    return percentiles([int(word) for word in re.findall(rb"\d+", output.rpartition(b"gaps")[2])])


def after_a_turn() -> Terminal:
    tabq("add", "true")
    runner = Terminal([TABQ, "run", "--", "bash"])
    tabq("wait", "--timeout", "20s")
    return runner


def idle(program: str) -> Figures:
    terminal = after_a_turn()
    if program == "top":
        terminal = Terminal([TABQ, "top"])
        terminal.read_until(b"bench")
    return at_rest(terminal.pid, watched_s=5)


def memory(name: str) -> Figures:
    megabytes = re.sub(r"\D", "", name)
    runner = flood("tabq", int(megabytes))[0] if megabytes else after_a_turn()
    return {"resident_bytes": resident_bytes(runner.pid)}


main({"echo": echo, "bulk": bulk, "gap": gap, "idle": idle, "memory": memory})
