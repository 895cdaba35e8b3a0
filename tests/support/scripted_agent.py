"""A fake agent that a test controls over a socket.    usage: scripted_agent.py SOCKET

The agent draws an input box as Claude Code does, and sends the test a line of JSON for each read and each
submitted prompt. The test sets its attributes and calls its methods, through agent_control.py.
"""

import json
import os
import re
import select
import signal
import socket
import subprocess
import sys
import termios
import time
import tty

KEY = re.compile(r"\x1b\[200~(.*?)\x1b\[201~|(?!\x1b\[200~)(\x1b\[[0-?]*[@-~]|\x1b\][^\a]*\a|.)", re.S)
FOOTERS = {"dialog": "enter to confirm", "picker": "esc to cancel", "other": "something new"}


class Agent:
    def __init__(self, connection):
        self.socket = connection
        self.text = self.last = self.ghost = self.footer = ""
        self.overlay = None
        self.picture = ""  # Drawn in place of the box.
        self.working = False
        self.replies = ["working", "done"]  # The states to report after each submitted prompt.
        self.swallowed_enters = 0
        self.hides_pastes = False
        self.repaints = False
        self.just_pasted = False
        self.original_termios = termios.tcgetattr(0)

    def send_event(self, **event):
        self.socket.sendall(json.dumps(event).encode() + b"\n")

    def write(self, text, times=1):
        sys.stdout.buffer.write(text.encode() * times)
        sys.stdout.flush()

    def say(self, *states):
        """Reports each state by OSC 7501."""
        for state in states:
            self.working = state == "working"
            self.write(f"\x1b]7501;state={state}\x1b\\")

    def open(self, overlay):
        self.overlay = overlay
        if overlay == "dialog":
            self.say("blocked")

    def exit(self, status, *states):
        self.say(*states)
        os._exit(status)

    def shell(self, command, text=""):
        """Runs a command as an agent runs a hook or a tool, with `text` as its input."""
        subprocess.run(command, shell=True, input=text.encode(), check=True, capture_output=True)

    def facts(self):
        return {"pid": os.getpid(), "size": list(os.get_terminal_size(0)), "env": dict(os.environ)}

    def draw(self):
        if self.picture:
            return self.write(self.picture)
        if self.overlay:
            return self.write(f"\x1b[2J\x1b[H ❯ 1. Yes\r\n\r\n {FOOTERS[self.overlay]}")
        rule = "─" * 20
        body = "\r\n  ".join(line[-40:] for line in self.text.split("\n")[-8:])
        ghost = "" if self.text else f"\x1b[2m{self.ghost}\x1b[22m"
        return self.write(f"\x1b[2J\x1b[H{rule}\r\n❯\xa0{body}\x1b7{ghost}\r\n{rule}\r\n  {self.footer}\x1b8")

    def submit(self):
        self.last, self.text = self.text.strip(), ""
        self.draw()
        self.send_event(submitted=self.last)
        if self.last == "/model":
            self.open("picker")
        elif self.last == "/clear":
            self.say("working", "idle")
        elif not re.match(r"/\w+( |$)", self.last):
            self.say(*self.replies)

    def stall(self, seconds):
        self.send_event(result=None)
        time.sleep(seconds)

    def suspend(self):
        termios.tcsetattr(0, termios.TCSANOW, self.original_termios)
        os.kill(0, signal.SIGTSTP)
        tty.setraw(0, termios.TCSANOW)

    def press(self, key):
        if self.overlay:
            if key in ("\r", "\x1b"):
                if self.overlay == "dialog":
                    self.say("idle")
                self.overlay = None
        elif key == "\r" and self.swallowed_enters:
            self.swallowed_enters -= 1
            self.footer += "popup "
        elif key == "\r" and self.text:
            self.submit()
        elif key == "\x1b" and self.working:
            self.say("idle")
        elif key == "\x1a":
            self.suspend()
        else:
            edits = {"\x03": "", "\x7f": self.text[:-1], "\x1b[A": self.last, "\n": self.text + "\n"}
            self.text = edits.get(key, self.text + key if key.isprintable() else self.text)

    def consume_input(self, unread):
        """Handles each complete key or paste, and returns the incomplete rest."""
        while match := KEY.match(unread):
            # A read may end inside the mark that starts the next piece of a paste. That is no Escape key.
            if self.just_pasted and "\x1b[200~".startswith(unread):
                break
            unread = unread[match.end() :]
            self.just_pasted = match[1] is not None
            if match[1] is None:
                self.press(match[2])
            elif not self.hides_pastes:
                self.text += match[1]
        return unread

    def handle_request(self, request):
        vars(self).update(request["set"])
        result = getattr(self, request["call"])(*request["args"])
        self.draw()
        self.send_event(result=result)

    def run(self):
        tty.setraw(0)
        self.write("\x1b[?2004h")
        requests, unread = self.socket.makefile("rb", buffering=0), ""
        while True:
            self.draw()
            ready = select.select([0, self.socket], [], [], 0.005 if self.repaints else None)[0]
            if 0 in ready:
                data = os.read(0, 1 << 16).decode(errors="surrogateescape")
                if not data:
                    return
                self.send_event(read=data)
                unread = self.consume_input(
                    (unread + data).encode(errors="surrogateescape").decode(errors="surrogateescape")
                )
            elif ready:
                self.handle_request(json.loads(requests.readline()))


if __name__ == "__main__":
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect("\0" + sys.argv[1])
        Agent(connection).run()
