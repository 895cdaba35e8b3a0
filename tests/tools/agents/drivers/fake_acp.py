"""The fake agent of the driver `acp`. With FAKE_NAME, it gives that name and has that agent's habits.

`DO SCRIPT` and a JSON array sends those session updates, permission requests (with "options"), forms (with
"requestedSchema") and notifications (with "method"), and ends at the one with "stopReason" or "code".
A string is part of the reply. With no end, it waits to be cancelled.
"""

import json
import os
import re
import sys

from fake_agent import MODEL, OLD_CONVERSATION, FakeAgent

NAME = os.getenv("FAKE_NAME", "fake")
RECORDS = "--record-responses=/dev/stdout" in sys.argv
STOPS = {"done": "end_turn", "cut_off": "max_tokens", "refused": "refusal", "cancelled": "cancelled"}
# The ids and names say nothing, as only the kind may decide.
OPTIONS = [
    {"optionId": str(id), "name": "An option", "kind": kind}
    for id, kind in enumerate(["allow_always", "reject_always", "reject_once", "allow_once"], 1)
]


def chunk(words, kind="agent_message_chunk"):
    return {"sessionUpdate": kind, "content": {"type": "text", "text": words}}


class FakeAcp(FakeAgent):
    request = None
    calls = 0

    def post(self, **fields):
        self.send({"jsonrpc": "2.0", **fields})

    def update(self, update):
        self.post(method="session/update", params={"sessionId": self.conversation, "update": update})

    def error(self, code, message):
        self.post(id=self.request, error={"code": code, "message": message})

    def serve(self):
        if RECORDS and self.start == "unrecorded":
            sys.exit("Unknown argument")
        while True:
            message = self.receive()
            assert message["jsonrpc"] == "2.0"
            if "method" in message and "id" in message:
                self.request = message["id"]
                result = getattr(self, re.sub(r"\W", "_", "on_" + message["method"]))(message["params"])
                if result is not None:
                    self.post(id=self.request, result=result)

    def on_initialize(self, params):
        offered = params["clientCapabilities"]
        assert not offered["terminal"] and not any(offered["fs"].values())
        capabilities = {"loadSession": self.start != "forgetful"}
        if NAME == "OpenCode":
            capabilities["sessionCapabilities"] = {"resume": {}, "list": {}}
        return {
            "protocolVersion": 2 if self.start == "version" else 1,
            "agentCapabilities": capabilities,
            "agentInfo": {"name": NAME, "version": "1"},
        }

    def state(self, model=MODEL):
        option = {"id": "model", "name": "Model", "category": "model", "type": "select", "options": []}
        mode = "yolo" if os.getenv("GEMINI_CLI_TRUST_WORKSPACE") == "true" else "default"
        return {
            "configOptions": [{**option, "currentValue": model}],
            "modes": {"currentModeId": mode, "availableModes": []},
        }

    def on_session_new(self, params):
        assert params["cwd"] == os.getcwd()
        if self.start == "login":
            return self.error(-32000, "Sign in first")
        return {"sessionId": self.conversation, **self.state()}

    def on_session_list(self, params):
        here = [] if self.start == "elsewhere" else [{"sessionId": OLD_CONVERSATION, "cwd": params["cwd"]}]
        return {"sessions": here}

    def on_session_resume(self, params):
        return self.state() if self.resume(params["sessionId"]) else self.error(-32002, "No such session")

    def on_session_load(self, params):
        if not self.resume(params["sessionId"]):
            return self.error(-32002, "No such session")
        self.update(chunk("An old prompt", "user_message_chunk"))
        self.denied("an old command")
        self.update(chunk("An old reply"))
        if self.start != "costless":
            self.report_cost()
        return self.state()

    def on_session_set_config_option(self, params):
        if params["value"] == "unknown":
            return self.error(-32602, "Not found")
        return self.state(params["value"] if params["configId"] == "model" else MODEL)

    def on_session_prompt(self, params):
        assert params["sessionId"] == self.conversation
        blocks = params["prompt"]
        if NAME == "OpenCode" and blocks[0]["text"].startswith("/"):
            return {"stopReason": "end_turn"}
        return self.act("\n".join(block["text"] for block in blocks if "annotations" not in block))

    def report_cost(self):
        cost = {"amount": self.totals["cost"], "currency": "USD"}
        self.update({"sessionUpdate": "usage_update", "used": 1, "size": 2, "cost": cost})

    def text(self, words):
        for part in (words[:1], words[1:]):
            self.update(chunk(part))
        self.update(chunk("", "agent_thought_chunk"))

    def end(self, reason, usage):
        tokens = {"inputTokens": 0, "outputTokens": 0, "totalTokens": 0}
        if usage:
            self.report_cost()
            tokens = {
                "inputTokens": usage["input"] - usage["cached"],
                "cachedReadTokens": usage["cached"],
                "outputTokens": usage["output"],
                "totalTokens": usage["input"] + usage["output"],
            }
        self.post(id=self.request, result={"stopReason": STOPS[reason], "usage": tokens})

    def fail(self, status, words, resets_at=None):
        self.error(status, words)

    def call(self, command):
        self.calls += 1
        id = f"call-{self.calls}"
        fields = {"toolCallId": id, "title": "Shell", "kind": "execute", "rawInput": {"command": command}}
        self.update({"sessionUpdate": "tool_call", "status": "pending", **fields})
        return id

    def ask(self, method, **params):
        self.calls += 1
        self.post(id=self.calls, method=method, params={"sessionId": self.conversation, **params})
        return self.calls

    def ask_permission(self, command):
        call = {"toolCallId": self.call(command)}
        return self.ask("session/request_permission", toolCall=call, options=OPTIONS)

    def reply_to(self, id):
        while "method" in (message := self.receive()) or message["id"] != id:
            pass
        return message.get("result")

    def permission(self, command):
        outcome = self.reply_to(self.ask_permission(command))["outcome"]
        assert outcome == {"outcome": "cancelled"} or outcome["optionId"] in ("3", "4")
        return outcome.get("optionId") == "4"

    def withdrawn_permission(self, command):
        self.post(method="$/cancel_request", params={"requestId": self.ask_permission(command)})

    def question(self, words, choices):
        schema = {"type": "object", "properties": {"choice": {"type": "string", "enum": choices}}}
        reply = self.reply_to(
            self.ask("elicitation/create", mode="form", message=words, requestedSchema=schema)
        )
        return reply["content"]["choice"] if reply["action"] == "accept" else None

    def denied(self, command):
        why = {"type": "content", "content": {"type": "text", "text": "Tool execution denied by policy."}}
        fields = {"toolCallId": self.call(command), "status": "failed", "content": [why]}
        self.update({"sessionUpdate": "tool_call_update", **fields})

    def unknown_messages(self):
        update = {"sessionId": self.conversation, "update": {"sessionUpdate": "novel"}}
        return [
            {"method": "_novel"},
            {"method": "session/update", "params": update},
            {"id": 99, "result": {}},
        ]

    def unknown_request(self, id):
        return {"jsonrpc": "2.0", "id": id, "method": "fs/read_text_file", "params": {"path": __file__}}

    def is_error_reply(self, message, id):
        return (message["id"], message["error"]["code"]) == (id, -32601)

    def is_cancel(self, message):
        return message.get("method") == "session/cancel"

    def do_script(self, steps):
        for step in json.loads(steps):
            if isinstance(step, str):
                self.update(chunk(step))
            elif "sessionUpdate" in step:
                self.update(step)
            elif "method" in step:
                self.post(method=step["method"], params={"sessionId": self.conversation, **step["params"]})
            elif "options" in step:
                self.reply_to(
                    self.ask("session/request_permission", **{**step, "options": step["options"] or OPTIONS})
                )
            elif "requestedSchema" in step:
                self.reply_to(self.ask("elicitation/create", mode="form", **step))
            else:
                return self.post(id=self.request, **{"error" if "code" in step else "result": step})
        while not self.is_cancel(self.receive()):
            pass
        return self.end("cancelled", None)

    def do_recorded(self, reason):
        self.text("Half")
        if RECORDS:
            chunks = [{"candidates": [{}]}, {"candidates": [{"finishReason": reason}]}, {}]
            self.send({"method": "generateContentStream", "response": chunks})
        self.end("done", None)

    def do_insist(self, command):
        """Asks for the command at this prompt and every later one, and ends the turn with no word."""

        def insist(_):
            self.permission(command)
            self.end("done", None)

        self.act = insist
        insist("")


FakeAcp().run()
