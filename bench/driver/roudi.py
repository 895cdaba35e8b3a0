"""Starts and stops RouDi, iceoryx's daemon, of which a machine can have only one."""

from __future__ import annotations

import contextlib
import fcntl
from pathlib import Path

from .processes import BenchmarkError, Processes

LOCK = Path("/tmp/iox-unique-roudi.lock")

# The default pools take over 200 MB. Each small pool here fits more than two full subscriber queues.
CONFIG = "[general]\nversion = 1\n[[segment]]\n" + "".join(
    f"[[segment.mempool]]\nsize = {size}\ncount = {count}\n"
    for size, count in ((256, 1024), (2048, 1024), (16384, 1024), (65536, 16), (1 << 20, 16))
)


class Roudi:
    def __init__(self, processes: Processes, scratch: Path) -> None:
        self._processes = processes
        self._scratch = scratch
        self.pid: int | None = None

    def ensure_running(self) -> None:
        """Returns once our own RouDi takes clients."""
        if self.pid is not None and self._processes.wait(self.pid, 0) is None:
            return
        if _another_runs():
            raise BenchmarkError(f"another RouDi is running (it holds {LOCK}); stop it to measure iceoryx")
        config, log = self._scratch / "roudi.toml", self._scratch / "roudi.log"
        config.write_text(CONFIG)
        self.pid = self._processes.start(
            ["iox-roudi", "--config-file", str(config), "--kill-delay", "1"], log
        )
        if not self._processes.await_output(self.pid, log, "RouDi is ready for clients"):
            self._processes.stop(self.pid)
            self.pid = None
            raise BenchmarkError(f"RouDi did not start: {log.read_text(errors='replace').strip()}")

    def stop(self) -> None:
        if self.pid is None:
            return
        self._processes.stop(self.pid)
        if self._processes.wait(self.pid, 0) != 0:
            # RouDi aborts if a client was just killed, and leaves its files. So run another to remove them.
            with contextlib.suppress(BenchmarkError):
                self.ensure_running()
                self._processes.stop(self.pid)


def _another_runs() -> bool:
    try:
        with LOCK.open() as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except FileNotFoundError:
        return False
    except BlockingIOError:
        return True
    except PermissionError as error:
        raise BenchmarkError(f"another user's RouDi is running, or has left {LOCK} behind") from error
    return False
