"""The fake agent of the driver `codex`.

FAKE_RESULTS is a JSON object of fields to put in the result of each method, such as {"config/read": {...}}.
"""

import itertools
import json
import os
import sys

from fake_agent import MODEL, TURN, FakeAgent

REASONS = {"cut_off": "max_output_tokens", "refused": "content_filter"}
RESULTS = json.loads(os.getenv("FAKE_RESULTS", "{}"))


class FakeCodex(FakeAgent):
    turn = ""
    numbers = itertools.count()

    def notify(self, method, **params):
        self.send(
            {"method": method, "params": {"threadId": self.conversation, "turnId": self.turn, **params}}
        )

    def reply(self, request, **result):
        self.send({"id": request["id"], "result": result | RESULTS.get(request["method"], {})})

    def refuse(self, request, words):
        self.send({"id": request["id"], "error": {"code": -32600, "message": words}})

    def serve(self):
        assert "app-server" in sys.argv
        while True:
            request = self.receive()
            method, params = request.get("method"), request.get("params")
            if method == "initialize" and self.start == "version":
                self.refuse(request, "Invalid request: unknown variant `initialize`")
            elif method == "initialize":
                self.reply(request, codexHome=os.getenv("FAKE_DIR"))
            elif method == "thread/resume" and not self.resume(params["threadId"]):
                self.refuse(request, "no rollout found for thread id")
            elif method in ("thread/start", "thread/resume"):
                self.open_thread(request)
            elif method == "turn/start":
                self.begin(request)
            elif method and "id" in request:
                self.reply(request)

    def open_thread(self, request):
        thread = {"id": self.conversation, "path": f"{os.getenv('FAKE_DIR')}/rollout"}
        sandbox = {"type": "workspaceWrite", "networkAccess": False}
        settings = {"cwd": os.getcwd(), "model": MODEL, "approvalPolicy": "on-request", "sandbox": sandbox}
        self.reply(request, thread=thread, **settings)
        if request["method"] == "thread/resume":
            self.turn = "earlier"
            self.tokens(TURN)

    def begin(self, request):
        self.conversation = request["params"]["threadId"]
        self.turn = f"turn-{next(self.numbers)}"
        self.reply(request, turn={"id": self.turn})
        self.notify("turn/started", turn={"id": self.turn})
        self.prompt = request["params"]["input"][-1]["text"]
        self.act(self.prompt)

    def text(self, words):
        self.notify("item/completed", item={"type": "agentMessage", "id": "message", "text": words})

    def tokens(self, last):
        def counts(usage):
            return {
                "inputTokens": usage["input"],
                "cachedInputTokens": usage["cached"],
                "outputTokens": usage["output"],
            }

        self.notify(
            "thread/tokenUsage/updated", tokenUsage={"total": counts(self.totals), "last": counts(last)}
        )

    def complete(self, status, error=None):
        self.notify("turn/completed", turn={"id": self.turn, "status": status, "error": error})

    def end(self, reason, usage):
        if usage:
            self.tokens(usage)
        if reason in REASONS:
            words = f"Incomplete response returned, reason: {REASONS[reason]}"
            self.complete("failed", {"message": words, "codexErrorInfo": "other"})
        else:
            self.complete("interrupted" if reason == "cancelled" else "completed")

    def fail(self, status, words, resets_at=None):
        if resets_at:
            window = {"usedPercent": 100, "resetsAt": resets_at}
            self.notify("account/rateLimits/updated", rateLimits={"primary": window})
        names = {400: "other", 429: "usageLimitExceeded", 500: "internalServerError"}
        info = names.get(status, {"httpConnectionFailed": {"httpStatusCode": status}})
        self.complete("failed", {"message": words, "codexErrorInfo": info})

    def request(self, method, **params):
        id = next(self.numbers)
        ids = {"threadId": self.conversation, "turnId": self.turn, "itemId": f"call-{id}"}
        self.send({"id": id, "method": method, "params": ids | params})
        return id

    def response(self, id):
        """Waits for the response to a request. Words that come before it join the turn."""
        while "method" in (message := self.receive()):
            if self.is_cancel(message):
                self.finish("", "cancelled")
                self.serve()
            self.reply(message, turn={"id": self.turn})
        assert message["id"] == id
        self.notify("serverRequest/resolved", requestId=id)
        return message.get("result", message.get("error"))

    def ask_to_run(self, command):
        return self.request("item/commandExecution/requestApproval", command=f"/bin/bash -lc '{command}'")

    def permission(self, command):
        return {"accept": True, "decline": False}[self.response(self.ask_to_run(command))["decision"]]

    def withdrawn_permission(self, command):
        self.notify("serverRequest/resolved", requestId=self.ask_to_run(command))

    def question(self, words, choices):
        question = {"id": "q", "question": words, "options": [{"label": choice} for choice in choices]}
        answers = self.response(self.request("item/tool/requestUserInput", questions=[question]))["answers"]
        return answers["q"]["answers"][0] if answers else None

    def denied(self, command):
        for item in raw_call(
            "forbidden", command, 'exec_command failed: CreateProcess { "Rejected(policy)" }'
        ):
            self.notify("rawResponseItem/completed", item=item)

    def unknown_messages(self):
        return [{"method": "novel"}, {"method": "item/completed", "params": {"item": {"type": "novel"}}}]

    def unknown_request(self, id):
        return {"id": id, "method": "novel"}

    def is_error_reply(self, message, id):
        return message.get("id") == id and "error" in message

    def is_cancel(self, message):
        turn = {"threadId": self.conversation, "turnId": self.turn}
        return (message.get("method"), message.get("params")) == ("turn/interrupt", turn)

    def do_play(self, _):
        """Each further line of the prompt is a step: a word, and for most a JSON value.

        A method is a notification, and `?METHOD` a request, whose response becomes the model's words.
        `raw` and `stored` take [COMMAND, OUTPUT], and send the call as raw items or add it to the rollout.
        `turn` begins another turn, `say` is the model's words, and `end` ends the turn, with any error.
        """
        for line in self.prompt.split("DO PLAY\n")[1].strip().splitlines():
            word, _, text = line.strip().partition(" ")
            value = json.loads(text or "null")
            if word == "say":
                self.text(value)
            elif word == "end":
                self.complete("failed" if value else "completed", value)
            elif word == "turn":
                self.turn = f"turn-{next(self.numbers)}"
                self.notify("turn/started", turn={"id": self.turn})
            elif word in ("raw", "stored"):
                self.play_call(word, raw_call(f"call-{next(self.numbers)}", *value))
            elif word.startswith("?"):
                self.text(json.dumps(self.response(self.request(word[1:], **value)), separators=",:"))
            else:
                self.notify(word, **value)

    def play_call(self, word, items):
        for item in items:
            if word == "raw":
                self.notify("rawResponseItem/completed", item=item)
            else:
                with open(f"{os.environ['FAKE_DIR']}/rollout", "a") as rollout:
                    print(json.dumps({"type": "response_item", "payload": item}), file=rollout)


def raw_call(id, command, output):
    arguments = json.dumps({"cmd": command})
    return [
        {"type": "function_call", "call_id": id, "name": "exec_command", "arguments": arguments},
        {"type": "function_call_output", "call_id": id, "output": output},
    ]


FakeCodex().run()
