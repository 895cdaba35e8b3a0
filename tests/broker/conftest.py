import contextlib
import os
import signal
import subprocess
from pathlib import Path

import pytest

from broker import files
from broker.namespaces import unshare
from support.instance import BUILD_DIR
from support.process import TIMEOUT_S, Lines, eventually


class Handle:
    """A client that stays attached. attached_client.cpp lists what it can be asked."""

    def __init__(self, tabq):
        self.process = subprocess.Popen(
            [BUILD_DIR / "tests" / "attached_client"],
            env=tabq.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self._lines = Lines(self.process.stdout)
        assert self._lines.next() == "open"

    def __call__(self, request):
        self.process.stdin.write(f"{request}\n".encode())
        self.process.stdin.flush()
        answer = self._lines.next()
        assert answer is not None, f"the client hung or died on {request}: {self.process.poll()}"
        return answer

    def texts(self):
        return self("texts").split()

    def stop_in_lock(self, segment):
        assert self(f"lock {segment}") == "locked"
        os.waitpid(self.process.pid, os.WUNTRACED)

    def resume(self):
        self.process.send_signal(signal.SIGCONT)
        assert self._lines.next() == "ok"

    def close(self):
        self.process.stdin.close()
        assert self.process.wait(TIMEOUT_S) == 0

    def kill(self):
        self.process.kill()
        self.process.wait()


@pytest.fixture
def attach(tabq):
    """Opens a handle on the default tab."""
    handles = []

    def attach():
        handles.append(Handle(tabq))
        return handles[-1]

    yield attach
    for handle in handles:
        handle.kill()


@pytest.fixture
def stop_broker(tabq):
    """Sends SIGSTOP while the broker holds no lock of the default tab, and returns its pid."""
    stopped = []

    def stop():
        pid = tabq.broker_pid()
        holder = Handle(tabq)
        holder.stop_in_lock(files.segment(tabq))
        stopped.append(os.pidfd_open(pid))
        os.kill(pid, signal.SIGSTOP)
        threads = Path(f"/proc/{pid}/task")
        eventually(lambda: all(is_stopped(thread) for thread in threads.iterdir()))
        holder.resume()
        holder.close()
        return pid

    yield stop
    for process in stopped:
        with contextlib.suppress(ProcessLookupError):
            signal.pidfd_send_signal(process, signal.SIGCONT)
        os.close(process)


def is_stopped(thread):
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        return ") T" in (thread / "stat").read_text()


@pytest.fixture
def faults(tabq, tmp_path):
    """Returns the folder whose files inject faults into brokers started from now on. See faults.cpp."""
    folder = tmp_path / "faults"
    folder.mkdir()
    tabq.env.update(TABQ_BROKER=str(BUILD_DIR / "tests" / "faulty_tabqd"), TABQ_FAULTS=str(folder))
    return folder


@pytest.fixture
def small_disk(tabq, tmp_path):
    """A file system of 4 MiB, mounted in a namespace of its own and reached through its holder's root."""
    folder = tmp_path / "small"
    folder.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=4m,mode=700", "tmpfs", str(folder)]
    command = [*unshare("--mount", probe=mount), "sh", "-c", '"$@" && echo mounted && exec cat', "sh", *mount]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert Lines(holder.stdout).next() == "mounted"
        yield Path(f"/proc/{holder.pid}/root{folder}")
        if tabq.broker_pid():
            tabq.kill_broker()
