"""Controls scripted_agent.py from a test, and records the input that it gets."""

import base64
import json
import shlex
import socket
import sys
import uuid
from pathlib import Path

from support.process import TIMEOUT_S

PROFILE = """
programs = ["agent"]
commands = ["/model"]
resume = { args = ["--resume={id}"], unless = ["--continue"] }
paste.enter_delay = "0ms"
status.limit_words = ["usage limit"]

[box]
find = "prompt"
prompt = "❯\\u00a0"
rule = "─"
dialog_words = ["enter to confirm"]
picker_words = ["esc to cancel"]
"""


def with_message(state, message):
    """Adds a message to an OSC 7501 state, for say() or `replies`."""
    return f"{state}:msg={base64.b64encode(message.encode()).decode()}"


class AgentControl:
    """Run `command`, then connect(). Each call that waits brings `reads` and `prompts` up to date."""

    def __init__(self):
        name = f"tabq-test-{uuid.uuid4()}"
        self.command = [sys.executable, "-S", str(Path(__file__).with_name("scripted_agent.py")), name]
        self.reads = []
        self.prompts = []
        self._listener = socket.create_server("\0" + name, family=socket.AF_UNIX)
        self._listener.settimeout(TIMEOUT_S)
        self._stream = None

    def install(self, folder):
        """Writes a program `agent`, and a profile by which it resumes. Returns the paths of both.

        The program adds its arguments to the file `starts`, and fails to resume the conversation `lost`.
        """
        program, profile = folder / "agent", folder / "scripted.toml"
        program.write_text(
            f'#!/bin/sh\necho "$*" >> {shlex.quote(str(folder / "starts"))}\n'
            'case "$1" in --resume=lost | --bad) echo "no such thing: $1"; exit 2;; esac\n'
            f"exec {shlex.join(self.command)}\n"
        )
        program.chmod(0o755)
        profile.write_text(PROFILE)
        self._starts = folder / "starts"
        return program, profile

    def starts(self):
        """The arguments of each start of the installed program."""
        return self._starts.read_text().splitlines()

    def connect(self):
        if self._stream:
            self._stream.close()
        with self._listener.accept()[0] as connection:
            connection.settimeout(TIMEOUT_S)
            self._stream = connection.makefile("rwb")

    def _read_event(self):
        event = json.loads(self._stream.readline())
        if "read" in event:
            self.reads.append(event["read"])
        if "submitted" in event:
            self.prompts.append(event["submitted"])
        return event

    def send(self, method, *args, **attributes):
        """Sets the agent's attributes and calls its method, without waiting."""
        self._stream.write(json.dumps({"set": attributes, "call": method, "args": args}).encode() + b"\n")
        self._stream.flush()

    def call(self, method, *args, **attributes):
        self.send(method, *args, **attributes)
        while "result" not in (event := self._read_event()):
            pass
        return event["result"]

    def set(self, **attributes):
        self.call("draw", **attributes)

    def say(self, *states):
        self.call("say", *states)

    def hook(self, word, text=""):
        self.call("shell", f'"$TABQ_PROGRAM" hook {word}', text)

    def received(self):
        """Every byte that has reached the agent."""
        self.set()
        return "".join(self.reads)

    def until_read(self, text):
        while text not in "".join(self.reads):
            self._read_event()

    def until_prompts(self, count):
        while len(self.prompts) < count:
            self._read_event()
        return self.prompts

    def until_events(self, count):
        """Waits until there have been `count` reads and submissions."""
        while len(self.reads) + len(self.prompts) < count:
            self._read_event()

    def until_end(self):
        """Reads the remaining events, until the agent has exited."""
        while self._stream.peek(1):
            self._read_event()

    def close(self):
        self._listener.close()
        if self._stream:
            self._stream.close()
