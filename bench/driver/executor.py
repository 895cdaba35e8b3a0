"""Runs one benchmark at a time, each in a process of its own, and cleans up after it however it ends."""

from __future__ import annotations

import json
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from . import optional_peers, scripts
from .processes import BenchmarkError, Processes
from .roudi import Roudi

Figures = dict[str, float]

ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
REDIS = ["redis-server", "--port", "0", "--save", ""]

# Google Benchmark's own timings, which it reports beside the counters.
NOT_FIGURES = {"real_time", "cpu_time"}


def _last_line(log: Path) -> str:
    return log.read_text(errors="replace").strip().rpartition("\n")[2]


class Executor:
    def __init__(self, program: str, flags: list[str], seconds: float, quick: bool) -> None:
        self._build = Path(program).resolve().parents[1]
        self._seconds = seconds
        self._quick = quick
        self._disk = Path(os.environ.get("TABQ_BENCH_DIR") or "/var/tmp").resolve()
        self._processes = Processes()
        self._scratch = Path(tempfile.mkdtemp(prefix="tabq-bench-"))
        self._command = [program, *flags, f"--tag={self._scratch.name}"]
        # Longer than tabq-bench's own timeout, which gives a more exact message and so should come first.
        self._timeout_s = 120 + 40 * seconds
        self._roudi = Roudi(self._processes, self._scratch)

    def names(self) -> list[str]:
        listing = subprocess.run([*self._command, "--benchmark_list_tests"], capture_output=True, text=True)
        if listing.returncode != 0:
            raise BenchmarkError(listing.stderr.strip())
        return [line.removesuffix("/iterations:1") for line in listing.stdout.split()] + list(
            scripts.COMMANDS
        )

    def measure(self, name: str) -> Figures:
        folder = self._disk / f"{self._scratch.name}-run"
        folder.mkdir(0o700)
        try:
            peer = optional_peers.environment(name, self._build)
            variables = self._start_server(name, folder)
            if name not in scripts.COMMANDS:
                return self._run_harness(name, variables | peer)
            variables |= scripts.environment(self._build, folder, self._seconds, self._quick) | peer
            timeout_s = self._timeout_s + scripts.EXTRA_TIME_S.get(name, 0)
            figures: Figures = json.loads(self._run(scripts.COMMANDS[name], variables, timeout_s))
            return figures
        finally:
            self._clean_up()

    def close(self) -> None:
        signal.pthread_sigmask(signal.SIG_BLOCK, ENDING_SIGNALS)
        self._clean_up()
        self._roudi.stop()
        shutil.rmtree(self._scratch)

    def _start_server(self, name: str, folder: Path) -> dict[str, str]:
        """Starts iceoryx's daemon or Redis if `name` needs it. Returns the variables that locate Redis."""
        if name.endswith("/iceoryx"):
            self._roudi.ensure_running()
        if not name.partition("/")[2].startswith(("redis", "rq", "bullmq")):
            return {}
        socket, log = folder / "redis.sock", folder / "redis.log"
        command = [*REDIS, "--unixsocket", str(socket), "--dir", str(folder)]
        if name.startswith("sync"):
            command += ["--appendonly", "yes", "--appendfsync", "always"]
        elif name.startswith("jobs_"):
            command += ["--appendonly", "yes", "--appendfsync", "everysec"]
        pid = self._processes.start(command, log)
        if not self._processes.await_output(pid, log, "ready to accept connections"):
            raise BenchmarkError(f"redis-server did not start: {_last_line(log)}")
        return {"TABQ_BENCH_REDIS": str(socket)}

    def _run(
        self, command: list[str], variables: dict[str, str], timeout_s: float, result: Path | None = None
    ) -> str:
        """Returns what the command wrote to `result`, or else the last line that it printed."""
        log = self._scratch / "log"
        status = self._processes.wait(self._processes.start(command, log, variables), timeout_s)
        if status is None:
            raise BenchmarkError(f"did not finish in {timeout_s:.0f} s")
        if result is not None and status in (0, 1) and result.exists():
            return result.read_text()
        if result is not None or status != 0:
            raise BenchmarkError(f"ended with status {status} and no result: {_last_line(log)}")
        return _last_line(log)

    def _run_harness(self, name: str, variables: dict[str, str]) -> Figures:
        result = self._scratch / "result.json"
        result.unlink(missing_ok=True)
        command = [*self._command, f"--benchmark_filter=^{name}/", f"--benchmark_out={result}"]
        run: dict[str, Any] = json.loads(self._run(command, variables, self._timeout_s, result))[
            "benchmarks"
        ][0]
        if run.get("error_occurred"):
            raise BenchmarkError(run["error_message"])
        return {key: value for key, value in run.items() if type(value) is float and key not in NOT_FIGURES}

    def _clean_up(self) -> None:
        self._processes.kill_all(but=self._roudi.pid)
        # iceoryx keeps each client's socket and lock in /tmp.
        for folder in (self._disk, "/dev/shm", "/tmp"):
            for path in Path(folder).glob(f"{self._scratch.name}-*"):
                if path.is_dir():
                    shutil.rmtree(path)
                else:
                    path.unlink(missing_ok=True)
