"""The base of each driver's fake agent, for the suite that runs on every driver.

A subclass speaks one protocol: it fills in the methods under "The protocol", and passes each prompt to act().
The prompt's first line of the form `DO WORD ARGUMENT` names one of the do_ methods. Else it says "hello".

FAKE_START makes it misbehave at its start: `exit`, `hang`, or `version`, for which serve() offers a version
of the protocol that tabq does not know. If FAKE_DIR is set, the files `prompts`, `input` and `output` there
get each prompt, and each line that it read and sent.
"""

import contextlib
import itertools
import json
import os
import re
import signal
import sys

MODEL = "fake-model"
NEW_CONVERSATION = "00000000-0000-4000-8000-000000000001"
OLD_CONVERSATION = "00000000-0000-4000-8000-000000000002"  # The only one that can be resumed.
RESETS_AT = 1_900_000_000
# What each turn uses, and what OLD_CONVERSATION used before. 60 of the input tokens come from a cache.
TURN = {"input": 100, "cached": 60, "output": 5, "cost": 0.25}
EARLIER = {"input": 1000, "cached": 600, "output": 50, "cost": 2.5}
MIB = 1 << 20


def record(name, text):
    if folder := os.getenv("FAKE_DIR"):
        with open(f"{folder}/{name}", "ab") as file:
            file.write(text.encode(errors="surrogateescape"))


def write(text):
    sys.stdout.buffer.write(text.encode(errors="surrogateescape"))
    sys.stdout.buffer.flush()


def wrong_types(value):
    """Yields copies of a JSON value, each with one part of another type."""
    parts = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, part in parts:
        for other in itertools.chain((None, -1.5, "x", [[]], {"x": {}}), wrong_types(part)):
            copy = value.copy()
            copy[key] = other
            yield copy


class FakeAgent:
    def __init__(self):
        self.start = os.getenv("FAKE_START")
        self.conversation = NEW_CONVERSATION
        self.totals = dict.fromkeys(TURN, 0)
        self.extra = ""  # JSON members that send() adds to every message.
        self.captured = None

    # The protocol. Leave out what it lacks, and say so in the driver's row.

    def serve(self):
        """Does the handshake, reports self.conversation and MODEL, and calls act() for each prompt."""
        raise NotImplementedError

    def text(self, words):
        """Sends a whole message of the model's, such that it reaches the transcript. The turn goes on."""
        raise NotImplementedError

    def end(self, reason, usage):
        """Ends the turn as "done", "cut_off", "refused" or "cancelled".

        `usage` is TURN, which self.totals already includes, or None to report nothing.
        """
        raise NotImplementedError

    def fail(self, status, words, resets_at=None):
        """Ends the turn as the real agent does after that HTTP status."""
        raise NotImplementedError

    def permission(self, command):
        """Asks to run a command. Returns whether that is allowed, and asserts that it is for this once."""
        raise NotImplementedError

    def withdrawn_permission(self, command):
        """Asks to run a command, and takes the request back without waiting."""
        raise NotImplementedError

    def question(self, words, choices):
        """Asks the user. Returns the answer, or None for a denial."""
        raise NotImplementedError

    def denied(self, command):
        """Reports a command that the agent's own settings refused."""
        raise NotImplementedError

    def unknown_messages(self):
        """Returns well-formed messages, other than requests, of kinds that tabq does not know."""
        raise NotImplementedError

    def unknown_request(self, id):
        """Returns a request of a kind that tabq does not know."""
        raise NotImplementedError

    def is_error_reply(self, message, id):
        raise NotImplementedError

    def is_cancel(self, message):
        """Whether the message asks to end the turn. May reply to it."""
        raise NotImplementedError

    # What a subclass calls.

    def run(self):
        if self.start == "exit":
            sys.exit("error: unknown option")
        if self.start == "hang":
            print(f"{os.getpid()}.", file=sys.stderr, flush=True)
            signal.pause()
        self.serve()

    def send(self, message):
        if self.captured is not None:
            self.captured.append(json.loads(json.dumps(message)))
            return
        line = json.dumps(message)[:-1] + self.extra + "}\n"
        record("output", line)
        write(line)

    def receive(self):
        if self.captured is not None:
            raise EOFError
        line = sys.stdin.buffer.readline().decode() or sys.exit()
        record("input", line)
        return json.loads(line)

    def resume(self, conversation):
        """Returns whether the conversation exists."""
        if conversation == OLD_CONVERSATION:
            self.conversation, self.totals = conversation, dict(EARLIER)
        return conversation == OLD_CONVERSATION

    def act(self, prompt):
        record("prompts", prompt)
        order = re.search(r"^DO (\w+) ?(.*)", prompt, re.MULTILINE)
        word, argument = order.groups() if order else ("SAY", "hello")
        getattr(self, "do_" + word.lower())(argument)
        self.extra = ""

    def finish(self, words, reason="done"):
        if words:
            self.text(words)
        self.totals = {key: self.totals[key] + TURN[key] for key in TURN}
        self.end(reason, TURN)

    # The words.

    def do_say(self, words):
        self.finish(words)

    def do_place(self, _):
        self.finish(" ".join([os.getcwd(), os.environ["PWD"], os.environ["TABQ_ITEM"]]))

    def do_cutoff(self, words):
        self.finish(words, "cut_off")

    def do_refuse(self, words):
        self.finish(words, "refused")

    def do_fail(self, status):
        self.fail(int(status), "broken", RESETS_AT if status == "429" else None)

    def do_nousage(self, words):
        self.text(words)
        self.end("done", None)

    def do_permission(self, command):
        self.finish("allowed" if self.permission(command) else "denied")

    def do_withdraw(self, command):
        self.withdrawn_permission(command)
        self.do_stay("")

    def do_question(self, words):
        self.finish(self.question(words, ["Red", "Blue"]) or "denied")

    def do_denied(self, command):
        self.denied(command)
        self.finish("hello")

    def do_unknown(self, _):
        self.extra = ', "novel": {"type": ["x"]}'
        for message in self.unknown_messages():
            self.send(message)
        self.finish("hello")

    def do_request(self, _):
        self.send(self.unknown_request("novel-1"))
        while not self.is_error_reply(self.receive(), "novel-1"):
            pass
        self.finish("hello")

    def do_mistype(self, _):
        """Sends each message that it knows with each part of a wrong type, and exits."""
        self.captured = []
        for method, *arguments in (
            (self.text, "x"),
            (self.denied, "x"),
            (self.withdrawn_permission, "x"),
            (self.permission, "x"),
            (self.question, "x", ["y"]),
            (self.end, "done", TURN),
            (self.fail, 429, "x", RESETS_AT),
        ):
            with contextlib.suppress(EOFError, NotImplementedError):
                method(*arguments)
        write("".join(json.dumps(wrong) + "\n" for each in self.captured for wrong in wrong_types(each)))
        sys.exit()

    def do_deep(self, _):
        self.extra = ', "novel": ' + "[" * 100_000 + "]" * 100_000
        self.finish("hello")

    def do_noise(self, _):
        write('plain\n\n[1]\n"x"\n{"cut": \n{}\n\x1b[2J\udcff\0\r\n' * 100)
        print("warning\n" * 100, file=sys.stderr, flush=True)
        self.extra = ', "novel": "\udcff"'
        self.finish("cut \ud83d")

    def do_long(self, megabytes):
        self.finish("x" * (int(megabytes) * MIB) + " end")

    def do_endless(self, start):
        """Prints a line of 256 MiB, and finishes."""
        write(start)
        for _ in range(256):
            write("x" * MIB)
        write("\n")
        self.finish("hello")

    def do_tree(self, _):
        """Finishes in lines that are short enough, but would take most of a gigabyte once parsed."""
        self.extra = ', "novel": [' + "{}," * (8 * MIB) + "{}]"
        self.finish("hello")

    def do_flood(self, _):
        """Sends requests for ever, and reads no reply."""
        line = json.dumps(self.unknown_request("x" * 50_000)) + "\n"
        while True:
            write(line)

    def do_die(self, _):
        os.kill(os.getpid(), signal.SIGKILL)

    def do_exit(self, words):
        sys.exit(words)

    def do_child(self, _):
        """Replies with the pid of a child that keeps its pipes, and exits."""
        self.finish(str(os.spawnlp(os.P_NOWAIT, "sleep", "sleep", "100")))
        sys.exit()

    def do_stay(self, _):
        """Says its pid and a dot, and waits to be cancelled."""
        self.text(f"{os.getpid()}.")
        while not self.is_cancel(self.receive()):
            pass
        self.finish("", "cancelled")

    def do_deaf(self, _):
        """Says its pid and a dot, and ignores its input and SIGTERM."""
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        self.text(f"{os.getpid()}.")
        signal.pause()

    def do_close(self, _):
        """Finishes, and lives on with its input closed."""
        os.close(0)
        self.finish("hello")
        signal.pause()
