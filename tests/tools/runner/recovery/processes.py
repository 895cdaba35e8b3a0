"""Finds and kills the processes that a test has started, however they detach, and never any other."""

import contextlib
import ctypes
import os
import select
import signal
from dataclasses import dataclass
from pathlib import Path

from support.process import TIMEOUT_S

PR_SET_CHILD_SUBREAPER = 36
GONE = (FileNotFoundError, ProcessLookupError)


@dataclass(frozen=True)
class Process:
    pid: int
    role: str  # "broker", "supervisor", "worker", "git", "agent", "check" or "other"

    def item(self):
        """The item that it was started for, or 0."""
        entries = _read(self.pid, "environ").split("\0")
        return next((int(each[10:] or 0) for each in entries if each.startswith("TABQ_ITEM=")), 0)


class Processes:
    """Makes this process adopt orphans, so that all which the test starts stay its descendants."""

    def __init__(self):
        self._strangers = set(_children(os.getpid()))
        self.awaited = set()  # The children whose exit status a Popen will want.
        _adopt_orphans(True)

    def close(self):
        self.kill(self.freeze())
        _adopt_orphans(False)

    def all(self):
        """Those that live, parents first. Reaps the orphans that have ended."""
        found, pids = [], []
        for pid in set(_children(os.getpid())) - self._strangers:
            if pid in self.awaited or not os.waitpid(pid, os.WNOHANG)[0]:
                pids.append((pid, None))
        for pid, parents_role in pids:
            if _state(pid) != "Z":
                found.append(Process(pid, _role(pid, parents_role)))
                pids += [(child, found[-1].role) for child in _children(pid)]
        return found

    def of(self, *roles):
        return [process for process in self.all() if process.role in roles]

    def stop(self, process):
        """Sends SIGSTOP, and returns whether the process was alive to take it."""
        with contextlib.suppress(*GONE), open(os.pidfd_open(process.pid), "rb") as handle:
            # The handle was opened first, so it cannot be of a stranger that has taken the pid over.
            if process not in self.all():
                return False
            signal.pidfd_send_signal(handle.fileno(), signal.SIGSTOP)
            # A process that is starting another cannot stop until that one runs, and it may be stopped too.
            while _state(process.pid) in "RS":
                os.sched_yield()
            return _state(process.pid) != "Z"
        return False

    def freeze(self, *roles):
        """Stops all with those roles, or with any, so that none can react to the death of another."""
        frozen = {}
        while running := [
            each for each in (self.of(*roles) if roles else self.all()) if each.pid not in frozen
        ]:
            frozen |= {each.pid: each for each in running if self.stop(each)}
        return list(frozen.values())

    def kill(self, stopped):
        """Returns once they have all ended."""
        for handle in _send(stopped, signal.SIGKILL):
            assert select.select([handle], [], [], TIMEOUT_S)[0], f"one of {stopped} did not end"

    def thaw(self, stopped):
        list(_send(stopped, signal.SIGCONT))


def _send(processes, number):
    with contextlib.ExitStack() as stack:
        handles = []
        for process in processes:
            with contextlib.suppress(*GONE):
                handles.append(stack.enter_context(open(os.pidfd_open(process.pid), "rb")))
        for handle in handles:
            with contextlib.suppress(*GONE):
                signal.pidfd_send_signal(handle.fileno(), number)
        yield from handles


def _adopt_orphans(on):
    assert ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(on), 0, 0, 0) == 0


def _read(pid, name):
    with contextlib.suppress(*GONE, PermissionError):
        return Path(f"/proc/{pid}/{name}").read_text(errors="replace")
    return ""


def _children(pid):
    with contextlib.suppress(*GONE):
        threads = os.listdir(f"/proc/{pid}/task")
        return [int(child) for thread in threads for child in _read(pid, f"task/{thread}/children").split()]
    return []


def _state(pid):
    """The letter of ps(1). A process that has gone counts as a zombie."""
    return _read(pid, "stat").rpartition(") ")[2][:1] or "Z"


def _role(pid, parents_role):
    if parents_role in ("git", "check"):
        return parents_role
    program, first, *_ = [*map(os.path.basename, _read(pid, "cmdline").split("\0")), ""]
    if program == "tabq" and first == "work":
        # Until it execs, a child has its parent's command line.
        return "supervisor" if parents_role is None else "other"
    if program == "tabq" and "worker" in first:
        return "worker" if parents_role in (None, "supervisor") else "other"
    if parents_role in ("agent", "other") and program != "tabqd":
        return "other"
    return (
        "agent"
        if first == "agent"
        else {"tabqd": "broker", "git": "git", "timeout": "check"}.get(program, "other")
    )
