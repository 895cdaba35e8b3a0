"""Starts processes, and ends them and everything that they leave behind."""

from __future__ import annotations

import contextlib
import ctypes
import os
import signal
import time
from pathlib import Path

PR_SET_CHILD_SUBREAPER = 36
SERVER_TIMEOUT_S = 10


class BenchmarkError(Exception):
    pass


class Processes:
    """This process's children, and orphaned descendants such as a broker whose benchmark died."""

    def __init__(self) -> None:
        if ctypes.CDLL(None, use_errno=True).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) != 0:
            raise OSError(ctypes.get_errno(), "cannot adopt orphaned processes")
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGCHLD})
        # Children from before the shell's exec of this program are not ours, so kill_all() spares them.
        self._inherited = _children()
        self._statuses: dict[int, int] = {}

    def start(self, command: list[str], output: Path, variables: dict[str, str] | None = None) -> int:
        """Returns the pid. The child never gets Ctrl-C, but gets SIGTERM if this process dies."""
        pid = os.posix_spawnp(
            "setpriv",
            ["setpriv", "--pdeathsig", "TERM", *command],
            {**os.environ, **(variables or {})},
            file_actions=[
                (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
                (os.POSIX_SPAWN_OPEN, 1, str(output), os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600),
                (os.POSIX_SPAWN_DUP2, 1, 2),
            ],
            setsid=True,
            setsigmask=(),
        )
        self._statuses.pop(pid, None)
        return pid

    def wait(self, pid: int, timeout_s: float) -> int | None:
        """Returns the exit status, negative for a signal, or None on timeout. Also reaps orphans."""
        deadline = time.monotonic() + timeout_s
        while True:
            with contextlib.suppress(ChildProcessError):
                while (ended := os.waitpid(-1, os.WNOHANG))[0] != 0:
                    self._statuses[ended[0]] = os.waitstatus_to_exitcode(ended[1])
            left_s = deadline - time.monotonic()
            if pid in self._statuses or left_s <= 0:
                return self._statuses.get(pid)
            signal.sigtimedwait({signal.SIGCHLD}, left_s)

    def await_output(self, pid: int, output: Path, text: str) -> bool:
        """Waits for a server to print `text`, ignoring case. Returns False if it ends or takes too long."""
        deadline = time.monotonic() + SERVER_TIMEOUT_S
        while text.lower() not in output.read_text(errors="replace").lower():
            if self.wait(pid, 0.005) is not None or time.monotonic() > deadline:
                return False
        return True

    def stop(self, pid: int) -> None:
        """Asks a child to end, and kills it if it does not."""
        for number in (signal.SIGTERM, signal.SIGKILL):
            if pid in _children():
                os.kill(pid, number)
                self.wait(pid, SERVER_TIMEOUT_S)

    def kill_all(self, but: int | None = None) -> None:
        # Each killed child may leave more orphans to this process.
        while children := _children() - self._inherited - {but}:
            for pid in children:
                os.kill(pid, signal.SIGKILL)
                os.waitpid(pid, 0)


def _children() -> set[int]:
    found = set()
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError):
            parent = int(Path("/proc", pid, "stat").read_bytes().rpartition(b")")[2].split()[1])
            if parent == os.getpid():
                found.add(int(pid))
    return found
