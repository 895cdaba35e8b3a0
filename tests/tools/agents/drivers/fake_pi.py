"""The fake agent of the driver `pi`. Its messages have the shapes that pi 1.11.0 sends."""

import json
import os
import signal
import sys

from fake_agent import MIB, MODEL, TURN, FakeAgent, write

STOPS = {"done": "stop", "cut_off": "length", "cancelled": "aborted"}
NOTHING = dict.fromkeys(TURN, 0)


def usage_of(counts):
    return {
        "input": counts["input"] - counts["cached"],
        "cacheRead": counts["cached"],
        "cacheWrite": 0,
        "output": counts["output"],
        "cost": {"total": counts["cost"]},
    }


def content(words):
    return [{"type": "text", "text": words}]


class FakePi(FakeAgent):
    reply = ""
    ids = 0
    # The words for which pi does not start a run for the prompt at once.
    unstarted = ("DO REJECT", "DO HANDLE")

    def post(self, type, **fields):
        self.send({"type": type, **fields})

    def respond(self, command, **fields):
        known = {"id": command["id"]} if "id" in command else {}
        self.post("response", **known, command=command["type"], success="error" not in fields, **fields)

    def state(self, command, **fields):
        file = {} if "--no-session" in sys.argv else {"sessionFile": "/sessions/one.jsonl"}
        model = {"provider": "fake", "id": MODEL}
        self.respond(command, data={"model": model, "sessionId": self.conversation, **file, **fields})

    def serve(self):
        assert sys.argv[sys.argv.index("--mode") + 1] == "rpc"
        if "--fork" in sys.argv and not self.resume(sys.argv[sys.argv.index("--fork") + 1]):
            sys.exit("No session found matching that")
        if self.start == "dialog":  # pi reads no input until an extension's session_start has returned.
            self.dialog("confirm", title="Start?")
            sys.exit()
        while True:
            command = self.receive()
            if command["type"] == "get_state":
                self.state(command, isStreaming=False)
            elif command["type"] == "prompt":
                self.prompt(command["message"])
            elif self.start == "version":
                self.respond(command, error="Unknown command")
            elif command["type"] != "extension_ui_response":
                self.respond(command)

    def prompt(self, text):
        self.reply = ""
        if not text.startswith(self.unstarted):
            self.respond({"type": "prompt"}, data={"disposition": "started"})
            self.post("agent_start")
            self.post("message_end", message={"role": "user", "content": content(text.replace("$1", "one"))})
        self.act(text)

    def model(self, words, stop, counts=None, **fields):
        about = {"provider": "fake", "model": MODEL, "usage": usage_of(counts or NOTHING), "stopReason": stop}
        self.post("message_end", message={"role": "assistant", "content": content(words), **about, **fields})

    def settle(self, aborted=False):
        self.post("agent_end", messages=[], willRetry=False)
        self.post("agent_settled", aborted=aborted)

    def text(self, words):
        self.reply = words
        self.model(words, "toolUse")

    def end(self, reason, usage):
        if reason == "refused":
            self.model("", "error", usage, rawStopReason="refusal", errorMessage="It is about a quota")
        else:
            self.model(self.reply, STOPS[reason], usage)
        self.settle(reason == "cancelled")

    def fail(self, status, words, resets_at=None):
        self.model("", "error", errorMessage=f"{status}: {json.dumps({'message': words})}")
        self.settle()

    def next_id(self):
        self.ids += 1
        return f"id-{self.ids}"

    def call(self, tool, arguments):
        about = {"toolCallId": self.next_id(), "toolName": tool}
        self.post("tool_execution_start", **about, args=arguments)
        return about

    def result(self, call, words, error, terminate=False, **fields):
        result = {"content": content(words), "terminate": terminate}
        self.post("tool_execution_end", **call, result=result, isError=error, **fields)

    def dialog(self, method, **fields):
        id = self.next_id()
        self.post("extension_ui_request", id=id, method=method, **fields)
        return id

    def answer_to(self, id):
        while (message := self.receive())["type"] != "extension_ui_response":
            pass
        assert message["id"] == id
        return message

    def permission(self, command):
        call = self.call("bash", {"command": command})
        allowed = self.answer_to(self.dialog("confirm", title="Run it?")).get("confirmed") is True
        self.result(call, "ran" if allowed else "No", not allowed, **({"durationMs": 1} if allowed else {}))
        return allowed

    def withdrawn_permission(self, command):
        self.dialog("confirm", title=command, timeout=1)

    def question(self, words, choices):
        return self.answer_to(self.dialog("select", title=words, options=choices)).get("value")

    def denied(self, command):
        self.result(self.call("bash", {"command": command}), "Not here", True)

    def unknown_messages(self):
        return [{"type": "novel"}, {"type": "response", "command": "novel", "success": False}]

    def unknown_request(self, id):
        return {"type": "extension_ui_request", "id": id, "method": "novel"}

    def is_error_reply(self, message, id):
        return message == {"type": "extension_ui_response", "id": id, "cancelled": True}

    def is_cancel(self, message):
        return message["type"] == "abort"

    def do_close(self, _):
        """The driver ends a turn only after a get_state, so the input closes after that has been read."""
        self.finish("hello")
        look = self.receive()
        os.close(0)
        self.state(look)
        signal.pause()

    # The words that only pi has.

    def do_arguments(self, _):
        self.finish(" ".join(sys.argv[1:]))

    def do_error(self, text):
        self.model("", "error", errorMessage=text)
        self.settle()

    def do_stop(self, reason):
        self.model("Half", reason)
        self.settle()

    def do_aborted(self, _):
        self.model("Whole", "stop")
        self.settle(aborted=True)

    def do_retry(self, _):
        """Fails twice, with a retry and then a compaction. Each ends a run, but not the turn."""
        self.model("", "error", errorMessage="500: down")
        self.post("agent_end", messages=[], willRetry=True)
        self.post("auto_retry_start", attempt=1, maxAttempts=3, errorMessage="500: down")
        self.post("agent_start")
        self.model("", "error", errorMessage="400: too long")
        self.post("agent_end", messages=[], willRetry=False)
        self.post("compaction_end", result={"usage": usage_of(TURN)}, willRetry=True)
        self.post("agent_start")
        self.finish("mended")

    def do_again(self, _):
        """An extension compacts once the run has settled, and then starts another."""
        self.finish("first")
        self.state(self.receive(), isCompacting=True)
        look = self.receive()
        self.post("agent_start")
        self.state(look, isStreaming=False)  # As it was before the run.
        self.finish("second")

    def do_reject(self, error):
        self.respond({"type": "prompt"}, error=error)

    def do_handle(self, reply):
        """An extension takes the prompt. With a reply, it then starts a run."""
        self.dialog("notify", message="Noted")
        self.respond({"type": "prompt"}, data={"disposition": "handled"})
        if reply:
            self.post("agent_start")
            self.finish(reply)

    def do_result(self, argument):
        tool, ran, words = argument.split(" ", 2)
        self.result(
            self.call(tool, {"path": "a"}), words, True, **({"durationMs": 0} if ran == "ran" else {})
        )
        self.finish("hello")

    def do_terminate(self, _):
        self.model("", "toolUse")
        self.result(self.call("submit", {}), "Submitted", False, terminate=True, durationMs=1)
        self.settle()

    def do_dialog(self, request):
        """Replies with the response, less its type and id."""
        answer = self.answer_to(self.dialog(**json.loads(request)))
        self.finish(" ".join(f"{key}={answer[key]}" for key in answer.keys() - {"type", "id"}))

    def do_dismissed(self, _):
        """An extension closes its own dialog, which pi does not report."""
        call = self.call("bash", {"command": "ls"})
        self.dialog("confirm", title="Run it?")
        self.result(call, "No", True)
        self.post("turn_end")
        self.do_stay("")

    def do_display(self, _):
        for method in ("notify", "setStatus", "setWidget", "setTitle", "set_editor_text"):
            self.dialog(method, message="Shown")
        self.finish("hello")

    def do_spend(self, _):
        """Uses a model with no price in a reply, in a tool and to keep the cache warm."""
        free = {**TURN, "cost": 0}
        self.post("message_end", message={"role": "toolResult", "usage": usage_of(free)})
        self.post("entry_appended", entry={"type": "usage", "usage": usage_of(free)})
        self.model("hello", "stop", free)
        self.settle()

    def do_summary(self, _):
        """agent_end repeats every message of the run, images too."""
        self.model("hello", "stop")
        write('{"type":"agent_end","messages":["' + "x" * (33 * MIB) + '"]}\n')
        self.post("agent_settled", aborted=False)


FakePi().run()
