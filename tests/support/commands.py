"""Shell commands that a test controls, to stand for checks, conditions and notifiers. Also a fake reboot."""

import contextlib
import json
import os
import select
import shlex

from support.process import TIMEOUT_S, Lines, kill_and_wait


def open_fifo(path):
    """Opens both ends, so that no command blocks in open(). Returns the file and its quoted path."""
    os.mkfifo(path)
    return open(path, "r+b", buffering=0), shlex.quote(str(path))


class ControlledCommand:
    """`command` and a child of it both run until finish() gives them an exit status."""

    def __init__(self, folder):
        self._starts, starts = open_fifo(folder / "starts")
        self._orders, orders = open_fifo(folder / "orders")
        self._lines = Lines(self._starts)
        self.command = f'sh -c \'echo $$ >"$0"; read s <"$1"; exit $s\' {starts} {orders}; exit $?'
        self._child = None

    def until_started(self):
        self._child = int(self._lines.next())

    def finish(self, status):
        self._orders.write(b"%d\n" % status)

    def until_ended(self):
        with contextlib.suppress(ProcessLookupError), open(os.pidfd_open(self._child), "rb") as ended:
            assert select.select([ended], [], [], TIMEOUT_S)[0], "the command still runs"

    def close(self):
        self._starts.close()
        self._orders.close()


class Inbox:
    """A notifier: next() returns each line of JSON that `command` got on its standard input."""

    def __init__(self, folder):
        self._fifo, path = open_fifo(folder / "inbox")
        self._lines = Lines(self._fifo)
        self.command = f"cat >{path}"

    def next(self):
        line = self._lines.next()
        assert line, "no notification came"
        return json.loads(line)

    def event(self):
        return self.next()["event"]

    def close(self):
        self._fifo.close()


def reboot(tabq, *runners):
    for runner in runners:
        kill_and_wait(runner.pid)
    tabq.kill_broker()
    tabq.delete_segments()
