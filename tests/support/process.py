"""Waiting on other processes, by event and with a time limit."""

import contextlib
import os
import select
import signal
import time

TIMEOUT_S = 30


class Lines:
    """Reads a pipe a line at a time."""

    def __init__(self, pipe):
        self._fd = pipe.fileno()
        self._buffer = b""

    def next(self, timeout=TIMEOUT_S):
        """The next line, or None at the end of the pipe or of the time."""
        deadline = time.monotonic() + timeout
        while b"\n" not in self._buffer:
            if not select.select([self._fd], [], [], max(0, deadline - time.monotonic()))[0]:
                return None
            chunk = os.read(self._fd, 1 << 16)
            if not chunk:
                return None
            self._buffer += chunk
        line, self._buffer = self._buffer.split(b"\n", 1)
        return line.decode()


def kill_and_wait(pid):
    """Sends SIGKILL to a process that need not be our child, and returns once it has ended."""
    with contextlib.suppress(ProcessLookupError):
        fd = os.pidfd_open(pid)
        try:
            signal.pidfd_send_signal(fd, signal.SIGKILL)
            assert select.select([fd], [], [], TIMEOUT_S)[0], f"process {pid} did not end"
        finally:
            os.close(fd)


def eventually(condition):
    """For what no event announces, such as what must happen while no client is there to watch."""
    deadline = time.monotonic() + TIMEOUT_S
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


def is_running(pid):
    try:
        with open(f"/proc/{pid}/stat") as stat:
            return stat.read().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False
