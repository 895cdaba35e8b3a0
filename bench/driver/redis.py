"""A redis-server for one benchmark, on a Unix socket."""

from __future__ import annotations

import time
from pathlib import Path

from .processes import Processes

TIMEOUT_S = 10


def start_redis(processes: Processes, folder: Path, durable: bool) -> Path | None:
    """Returns its socket, or None if it did not start. Its log is `redis.log` in the folder."""
    socket, log = folder / "redis.sock", folder / "redis.log"
    persistence = ["--appendonly", "yes", "--appendfsync", "always"] if durable else []
    command = ["redis-server", "--port", "0", "--unixsocket", str(socket), "--dir", str(folder), "--save", ""]
    pid = processes.start(command + persistence, log)
    deadline = time.monotonic() + TIMEOUT_S
    while "ready to accept connections" not in log.read_text(errors="replace").lower():
        if processes.wait(pid, 0.005) is not None or time.monotonic() > deadline:
            return None
    return socket
