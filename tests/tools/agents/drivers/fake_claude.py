"""The fake agent of the driver `claude`. scripted_claude.py is for the cases that only Claude Code has."""

import sys

from fake_agent import MODEL, FakeAgent

ERRORS = {400: "invalid_request", 401: "authentication_failed", 429: "rate_limit"}
STOPS = {"cut_off": "max_tokens", "refused": "refusal"}


class FakeClaude(FakeAgent):
    reply = ""
    calls = 0

    def post(self, type, **fields):
        self.send({"type": type, "session_id": self.conversation, **fields})

    def serve(self):
        flag, _, conversation = sys.argv[-1].partition("=")
        if flag == "--resume" and not self.resume(conversation):
            errors = ["No conversation found with that session ID"]
            self.post("result", subtype="error_during_execution", is_error=True, num_turns=0, errors=errors)
            sys.exit(1)
        while True:
            message = self.receive()
            if message["type"] == "control_request":
                session = {"total_cost_usd": self.totals["cost"], "model_usage": self.model_usage()}
                reply = {
                    "subtype": "success",
                    "request_id": message["request_id"],
                    "response": {"session": session},
                }
                self.post("control_response", response=reply)
            elif message["type"] == "user":
                self.reply = ""
                self.post("system", subtype="init", model=MODEL)
                self.act(message["message"]["content"])

    def model(self, block, **fields):
        self.post(
            "assistant", message={"model": MODEL, "content": [block]}, parent_tool_use_id=None, **fields
        )

    def text(self, words):
        self.reply = words
        self.model({"type": "text", "text": words})

    def model_usage(self):
        sums = self.totals
        tokens = {"inputTokens": sums["input"] - sums["cached"], "cacheReadInputTokens": sums["cached"]}
        return {MODEL: tokens | {"outputTokens": sums["output"]}}

    def end(self, reason, usage):
        fields = {"stop_reason": STOPS.get(reason, "end_turn"), "is_error": reason == "cancelled"}
        if usage:
            fields |= {"modelUsage": self.model_usage(), "total_cost_usd": self.totals["cost"]}
        self.post("result", subtype="success", num_turns=1, result=self.reply, **fields)

    def fail(self, status, words, resets_at=None):
        if resets_at:
            self.post("rate_limit_event", rate_limit_info={"status": "rejected", "resetsAt": resets_at})
        self.model({"type": "text", "text": words}, error=ERRORS.get(status, "server_error"))
        self.post("result", subtype="success", is_error=True, api_error_status=status, result=words)

    def call(self, name, arguments):
        self.calls += 1
        id = f"toolu_{self.calls}"
        self.model({"type": "tool_use", "id": id, "name": name, "input": arguments})
        return id

    def ask(self, name, arguments):
        id = self.call(name, arguments)
        request = {"subtype": "can_use_tool", "tool_name": name, "input": arguments, "tool_use_id": id}
        self.post("control_request", request_id=id, request=request)
        return id

    def decision(self, id):
        reply = self.receive()["response"]
        assert reply["request_id"] == id and "updatedPermissions" not in reply["response"]
        return reply["response"]

    def permission(self, command):
        return self.decision(self.ask("Bash", {"command": command}))["behavior"] == "allow"

    def withdrawn_permission(self, command):
        self.post("control_cancel_request", request_id=self.ask("Bash", {"command": command}))

    def question(self, words, choices):
        questions = [{"question": words, "options": [{"label": choice} for choice in choices]}]
        decision = self.decision(self.ask("AskUserQuestion", {"questions": questions}))
        return decision["updatedInput"]["answers"][words] if decision["behavior"] == "allow" else None

    def denied(self, command):
        id = self.call("Bash", {"command": command})
        self.post("system", subtype="permission_denied", tool_name="Bash", tool_use_id=id)

    def unknown_messages(self):
        return [{"type": "novel"}, {"type": "system", "subtype": "novel"}]

    def unknown_request(self, id):
        return {"type": "control_request", "request_id": id, "request": {"subtype": "novel"}}

    def is_error_reply(self, message, id):
        return (message["response"]["subtype"], message["response"]["request_id"]) == ("error", id)

    def is_cancel(self, message):
        return message.get("request") == {"subtype": "interrupt"}


FakeClaude().run()
