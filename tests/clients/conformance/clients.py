"""The drivers as processes. README.md has their protocol."""

import json
import subprocess
import sys
from pathlib import Path

from support.instance import BUILD_DIR, ROOT
from support.process import Lines

DRIVERS = Path(__file__).parent / "drivers"
COMMANDS = {
    "cpp": [BUILD_DIR / "tests" / "conformance_cpp"],
    "c": [BUILD_DIR / "tests" / "conformance_c"],
    "python": [sys.executable, DRIVERS / "driver.py"],
    "node": ["node", DRIVERS / "driver.js"],
}


class Client:
    """One language's driver. Its process starts at the first request, and again after a kill."""

    def __init__(self, language, instance):
        self.language = language
        self.instance = instance
        self.process = None

    def send(self, verb, **arguments):
        if not self.process:
            paths = {"PYTHONPATH": ROOT / "clients" / "python" / "src", "TABQ_BUILD_DIR": BUILD_DIR}
            self.process = subprocess.Popen(
                COMMANDS[self.language],
                env={**self.instance.env, **paths},
                cwd=self.instance.cwd,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
            )
            self.lines = Lines(self.process.stdout)
        self.process.stdin.write(json.dumps({"verb": verb, **arguments}).encode() + b"\n")
        self.process.stdin.flush()

    def receive(self):
        line = self.lines.next()
        if line is None:
            self.kill()
            raise AssertionError(f"the {self.language} driver gave no answer")
        return json.loads(line)

    def ask(self, verb, **arguments):
        self.send(verb, **arguments)
        return self.receive()

    def call(self, verb, **arguments):
        reply = self.ask(verb, **arguments)
        assert "ok" in reply, f"{self.language}: {verb}: {reply}"
        return reply["ok"]

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.communicate()
            self.process = None
