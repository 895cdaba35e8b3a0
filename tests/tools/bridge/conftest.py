"""A real RouDi for each test, the bridge, and programs on the topic's side of it."""

import contextlib
import fcntl
import os
import subprocess

import pytest

from support.instance import BUILD_DIR
from support.process import TIMEOUT_S, Lines

# iceoryx keeps its files in /tmp whatever TMPDIR says, so a machine has one RouDi.
TURN = "/tmp/tabq-roudi-turn.lock"
ROUDI_LOCK = "/tmp/iox-unique-roudi.lock"
POOLS = "[general]\nversion = 1\n[[segment]]\n[[segment.mempool]]\nsize = 1024\ncount = 1024\n"


class LoggedProcess:
    """A process, and the lines that it prints."""

    def __init__(self, process, pipe):
        self.process = process
        self.lines = Lines(pipe)

    def hear(self, words):
        """Returns the next line that contains `words`."""
        passed = []
        while (line := self.lines.next()) is not None:
            if words in line:
                return line
            passed.append(line)
        raise AssertionError(f"{words!r} was not said, but {passed}")

    def order(self, count):
        self.process.stdin.write(b"%d\n" % count)
        self.process.stdin.flush()

    def take(self, count):
        self.order(count)
        return [bytes.fromhex(self.lines.next()) for _ in range(count)]

    def stop(self):
        self.process.terminate()
        return self.process.wait(TIMEOUT_S)


class Iceoryx:
    def __init__(self, tabq):
        self._tabq = tabq
        self._started = []
        self.roudi = None

    def _start(self, *argv):
        pipe = subprocess.PIPE
        process = subprocess.Popen(argv, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT)
        self._started.append(process)
        return LoggedProcess(process, process.stdout)

    def start_roudi(self):
        config = self._tabq.home / "roudi.toml"
        config.write_text(POOLS)
        # Its monitor would evict a client that a busy machine holds up for 1.5 seconds.
        self.roudi = self._start("iox-roudi", "-c", config, "--kill-delay", "1", "--monitoring-mode", "off")
        self.roudi.hear("RouDi is ready for clients")

    def bridge(self, *options):
        process = self._tabq.start("bridge", "iceoryx", *options, stderr=subprocess.PIPE)
        self._started.append(process)
        bridge = LoggedProcess(process, process.stderr)
        bridge.hear("carrying")
        return bridge

    def peer(self, role, policy):
        return self._start(BUILD_DIR / "tests" / "iceoryx_peer", role, "topic", policy)

    def close(self):
        """RouDi goes last, and clients go cleanly, so that they remove their files."""
        for process in reversed(self._started):
            if process.args[1] in ("publish", "subscribe"):
                process.stdin.close()
            else:
                process.terminate()
            try:
                process.wait(10)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()


@pytest.fixture
def no_roudi(tabq):
    """Reserves the machine's one RouDi for this test, without starting it."""
    with open(TURN, "r" if os.path.exists(TURN) else "a") as turn:
        fcntl.flock(turn, fcntl.LOCK_EX)
        with contextlib.suppress(FileNotFoundError), open(ROUDI_LOCK) as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                pytest.skip(f"another RouDi is running: it holds {ROUDI_LOCK}")
        iceoryx = Iceoryx(tabq)
        yield iceoryx
        iceoryx.close()


@pytest.fixture
def iceoryx(no_roudi):
    no_roudi.start_roudi()
    return no_roudi
