"""The test's side of scripted_agent.py."""

import base64
import json
import socket
import sys
import uuid
from pathlib import Path

from support.process import TIMEOUT_S


def saying(state, message):
    """A state of the scripted agent that carries a message."""
    return f"{state}:msg={base64.b64encode(message.encode()).decode()}"


class Puppet:
    """`reads` and `prompts` are what the agent has told us so far. Any call brings them up to date."""

    def __init__(self):
        name = f"tabq-test-{uuid.uuid4()}"
        self.command = [sys.executable, "-S", str(Path(__file__).with_name("scripted_agent.py")), name]
        self.reads = []
        self.prompts = []
        self._listener = socket.create_server("\0" + name, family=socket.AF_UNIX)
        self._listener.settimeout(TIMEOUT_S)
        self._stream = None

    def connect(self):
        with self._listener.accept()[0] as connection:
            connection.settimeout(TIMEOUT_S)
            self._stream = connection.makefile("rwb")

    def _listen(self):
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
        while "result" not in (event := self._listen()):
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
            self._listen()

    def until_prompts(self, count):
        while len(self.prompts) < count:
            self._listen()
        return self.prompts

    def until_events(self, count):
        """Waits until there have been `count` reads and submissions."""
        while len(self.reads) + len(self.prompts) < count:
            self._listen()

    def until_end(self):
        """Takes in all that the agent told before it ended."""
        while self._stream.peek(1):
            self._listen()

    def close(self):
        self._listener.close()
        if self._stream:
            self._stream.close()
