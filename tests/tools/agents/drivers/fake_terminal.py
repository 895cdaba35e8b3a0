#!/usr/bin/python3 -BES
"""The fake agent of the driver `terminal`. It has a status, hooks and a session file as Claude Code has."""

import datetime
import json
import os
import socket
import sys
import tty
from pathlib import Path

from fake_agent import MODEL, FakeAgent, write

STOPS = {"cut_off": "max_tokens", "refused": "refusal"}


def hook(word, text):
    """Does as `tabq hook`, which the suite's program does not have."""
    with socket.socket(socket.AF_UNIX) as runner:
        runner.connect("\0" + os.environ["TABQ_HOOKS"])
        runner.sendall(f"{word}\n{text}".encode())
        runner.shutdown(socket.SHUT_WR)
        runner.recv(1)


def status(state):
    write(f"\x1b]7501;state={state}\a")


def draw(text):
    write("\x1b[2J\x1b[H> " + text.replace("\n", "\r\n  "))


def session_file(conversation):
    return Path(os.environ["FAKE_DIR"], f"{conversation}.jsonl")


class FakeTerminal(FakeAgent):
    reply = ""

    def serve(self):
        for conversation in sys.argv[1:]:
            if not self.resume(conversation) and not session_file(conversation).exists():
                sys.exit("No conversation has that id")
        tty.setraw(0)
        write("\x1b[?2004h")
        draw("")
        status("idle")
        while True:
            prompt = self.receive()
            self.reply = ""
            status("working")
            hook("session", session_file(self.conversation))
            hook("prompt", prompt)
            self.act(prompt)

    def receive(self):
        keys = b""
        while not keys.endswith(b"\r"):
            keys += os.read(0, 1 << 16) or sys.exit()
            text = keys.decode(errors="replace").replace("\x1b[200~", "").replace("\x1b[201~", "")
            draw("" if text.endswith("\r") else text)
        return text[:-1]

    def log(self, words, stop, **fields):
        message = {"model": MODEL, "content": [{"type": "text", "text": words}], "stop_reason": stop}
        time = datetime.datetime.now(datetime.timezone.utc).strftime("%Y-%m-%dT%H:%M:%S.%f")[:-3] + "Z"
        with session_file(self.conversation).open("a") as file:
            print(
                json.dumps({"type": "assistant", "timestamp": time, "message": message, **fields}), file=file
            )

    def text(self, words):
        self.reply = words
        self.log(words, None)

    def end(self, reason, usage):
        hook("reply", self.reply)
        status("done")
        self.log("", STOPS.get(reason, "end_turn"))

    def fail(self, code, words, resets_at=None):
        status("error")
        self.log(words, "stop_sequence", isApiErrorMessage=True, apiErrorStatus=code)


FakeTerminal().run()
