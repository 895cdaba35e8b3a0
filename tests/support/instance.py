"""An isolated instance of tabq, driven through its CLI.

    id = tabq.add("hello")
    tabq.start("run", "--", "bash")
    tabq.until(lambda ls: not ls["items"])
    assert tabq.json("log")[0]["id"] == id

Commands go to the tab "test" unless they name another with -t.
"""

import json
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from support.clock import Clock, library
from support.process import TIMEOUT_S, Lines, kill_and_wait

ROOT = Path(__file__).resolve().parents[2]
BUILD_DIR = Path(os.environ.get("TABQ_BUILD_DIR", ROOT / "build")).resolve()


class Instance:
    """`env` and `cwd` apply to each command started later, and tests may change them."""

    def __init__(self, directory):
        self.program = BUILD_DIR / "bin" / "tabq"
        assert self.program.exists(), f"{self.program} is not built; run tests/run, or set TABQ_BUILD_DIR"
        self.state_dir = directory / "state"
        self.runtime_dir = Path(tempfile.mkdtemp(prefix="tabq-test-", dir="/dev/shm"))
        self.config = directory / "config" / "config.toml"
        self.home = directory / "home"
        self.cwd = directory / "work"
        for folder in (self.config.parent, self.home, self.cwd):
            folder.mkdir()
        self.config.touch()
        # Nothing else is inherited, so that no test sees the user's settings or keys.
        self.env = {
            "PATH": f"{self.program.parent}:{os.environ['PATH']}",
            "HOME": str(self.home),
            "TMPDIR": str(directory),
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
            "TABQ_STATE_DIR": str(self.state_dir),
            "TABQ_RUNTIME_DIR": str(self.runtime_dir),
            "TABQ_CONFIG": str(self.config),
            "TABQ_TAB": "test",
            # No bus listens here, so `tabq work` never asks the machine's own logind to put off sleep.
            "DBUS_SYSTEM_BUS_ADDRESS": f"unix:path={directory}/no-system-bus",
        }
        self._clock_path = directory / "clock"
        self._children = []

    def argv(self, *args):
        return [str(self.program), *(arg if isinstance(arg, bytes) else str(arg) for arg in args)]

    def run(self, *args, status=0, input=b"", text=True, env=None, cwd=None, timeout=TIMEOUT_S):
        """Runs `tabq ARGS` to its end and asserts its exit status, unless `status` is None."""
        done = subprocess.run(
            self.argv(*args),
            input=input.encode() if isinstance(input, str) else input,
            capture_output=True,
            env={**self.env, **(env or {})},
            cwd=cwd or self.cwd,
            timeout=timeout,
        )
        # Decoded here, as subprocess would also rewrite line ends.
        done.stderr = done.stderr.decode()
        if text:
            done.stdout = done.stdout.decode()
        assert status in (None, done.returncode), f"tabq {args} exited {done.returncode}: {done.stderr}"
        return done

    def start(self, *args, env=None, **popen):
        """Starts `tabq ARGS` with no terminal. It is ended with the instance."""
        defaults = {"stdin": subprocess.DEVNULL, "cwd": self.cwd, "start_new_session": True}
        child = subprocess.Popen(self.argv(*args), env={**self.env, **(env or {})}, **{**defaults, **popen})
        self._children.append(child)
        return child

    def json(self, *args, **options):
        return json.loads(self.run(*args, "--json", **options).stdout)

    def add(self, text, *options):
        """Queues a prompt and returns its id."""
        return int(self.run("add", *options, "-", input=text).stdout)

    def texts(self, *options):
        return [item["text"] for item in self.json("ls", *options)["items"]]

    def until(self, condition, *options, timeout=TIMEOUT_S):
        """Returns the first line of `tabq watch`, shaped as `ls --json`, for which `condition` is true.

        The tab need not exist yet.
        """
        deadline = time.monotonic() + timeout
        watch = self.start("watch", *options, stdout=subprocess.PIPE)
        lines, last = Lines(watch.stdout), None
        try:
            while line := lines.next(deadline - time.monotonic()):
                last = json.loads(line)
                if condition(last):
                    return last
            raise AssertionError(f"the condition was never met; the tab was last {last}")
        finally:
            watch.kill()
            watch.communicate()

    def until_hold(self, hold, *options, **limits):
        return self.until(lambda ls: ls["hold"] == hold, *options, **limits)

    def until_working(self, id):
        self.until(lambda ls: ls["current"] == id and ls["started"])

    def preload(self, path):
        """Adds a library to LD_PRELOAD."""
        self.env["LD_PRELOAD"] = f"{self.env.get('LD_PRELOAD', '')} {path}".strip()

    def drive_clock(self):
        """Stops time for all commands started from now on. Call it before the first."""
        clock = Clock(self._clock_path)
        self.env["TABQ_TEST_CLOCK"] = str(clock.path)
        self.preload(library())
        # Autostart passes few variables on, and takes the rest from a login shell.
        self.env.setdefault("SHELL", "/bin/sh")
        with open(self.home / ".profile", "a") as profile:
            profile.write(f"export LD_PRELOAD='{library()}'\n")
        return clock

    def broker_pid(self):
        """None when no broker runs."""
        done = self.run("broker", "status", "--json", status=None)
        return json.loads(done.stdout)["pid"] if done.returncode == 0 else None

    def kill_broker(self):
        kill_and_wait(self.broker_pid())

    def delete_segments(self):
        shutil.rmtree(self.runtime_dir)
        self.runtime_dir.mkdir(mode=0o700)

    def close(self):
        for child in self._children:
            child.terminate()
            try:
                child.wait(5)
            except subprocess.TimeoutExpired:
                child.kill()
                child.wait()
        if self.broker_pid():
            self.kill_broker()
        shutil.rmtree(self.runtime_dir, ignore_errors=True)
