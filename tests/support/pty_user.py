"""A person at a terminal, for tests: runs a command on a real PTY, types, and sees what comes back."""

import contextlib
import fcntl
import os
import re
import struct
import subprocess
import termios
import threading
import time

TIMEOUT = 30
# What a plain terminal answers. Agents wait for these before they draw.
ANSWERS = {b"\x1b[c": b"\x1b[?62;22c", b"\x1b[0c": b"\x1b[?62;22c", b"\x1b[6n": b"\x1b[1;1R"}
ESCAPES = re.compile(rb"\x1b(\[[0-?]*[ -/]*[@-~]|[\]P_][^\x07\x1b]*(\x07|\x1b\\)|.)|\s")


class Terminal:
    """`output` has every byte that the command wrote, and `chunks` the same with their times."""

    def __init__(self, command, *, env=None, cwd=None, size=(100, 30), answers=None):
        self.master, self.slave = os.openpty()
        self.resize(*size)
        self.found_as = termios.tcgetattr(self.slave)
        self.output = bytearray()
        self.chunks = []
        self._answers = {**ANSWERS, **(answers or {})}
        self._changed = threading.Condition()
        self.process = subprocess.Popen(
            ["setsid", "--ctty", *map(str, command)],
            stdin=self.slave,
            stdout=self.slave,
            stderr=self.slave,
            env=env,
            cwd=cwd,
        )
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self):
        queries = re.compile(b"|".join(map(re.escape, self._answers)))
        with contextlib.suppress(OSError):
            while data := os.read(self.master, 65536):
                for query in queries.findall(data):
                    self.type(self._answers[query])
                with self._changed:
                    self.output += data
                    self.chunks.append((time.monotonic(), data))
                    self._changed.notify_all()

    def type(self, keys):
        os.write(self.master, keys.encode() if isinstance(keys, str) else keys)

    def resize(self, columns, rows):
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))

    def mark(self):
        """A place in the output, to pass as `since`."""
        return len(self.output)

    def expect(self, wanted, since=0):
        """Waits for exact bytes, or for text whatever escapes and spaces lie between its letters."""

        def seen():
            if isinstance(wanted, bytes):
                return wanted in self.output[since:]
            return ESCAPES.sub(b"", wanted.encode()) in ESCAPES.sub(b"", self.output[since:])

        with self._changed:
            assert self._changed.wait_for(seen, TIMEOUT), f"no {wanted!r} in {self.output[since:][-2000:]!r}"

    def press(self, keys, wanted):
        """Types, and waits for what that should draw."""
        since = self.mark()
        self.type(keys)
        self.expect(wanted, since)

    def close(self):
        if self.process.poll() is None:
            self.process.terminate()
            try:
                self.process.wait(5)
            except subprocess.TimeoutExpired:
                self.process.kill()
                self.process.wait()
        os.close(self.slave)
        self._reader.join(1)
        os.close(self.master)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()
