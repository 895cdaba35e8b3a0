"""A mock model server for four APIs. README.md lists the words in a prompt that choose its reply."""

import contextlib
import itertools
import json
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from agents import provider_errors

COMMAND = "touch made-by-tool"
SUBTASK = {"description": "Help", "prompt": "subtask SLOW3"}
QUESTION = {
    "question": "Which colour?",
    "header": "Colour",
    "multiSelect": False,
    "options": [{"label": "Red", "description": "warm"}, {"label": "Blue", "description": "cool"}],
}


def prompt_of(body):
    """The user's text if this request starts a turn, else None."""
    if not body.get("tools"):  # titles, summaries, routing
        return None
    for message in reversed(body.get("messages") or body.get("input") or body.get("contents") or []):
        if message.get("role") == "tool" or message.get("type", "").endswith("_call_output"):
            return None
        if message.get("role") == "user":
            content = message.get("content", message.get("parts"))
            texts = (
                [content]
                if isinstance(content, str)
                else [part["text"] for part in content if "text" in part]
            )
            own = [
                text
                for text in itertools.takewhile(lambda text: "--- Content from referenced" not in text, texts)
                if not text.lstrip().startswith(("<system-reminder>", "[SUGGESTION MODE"))
            ]
            return own[-1] if own else None
    return None


def script_of(body, prompt):
    """The words that choose the reply. In Claude Code, `A THEN B` is A at first, and B from then on."""
    contents = [message["content"] for message in body.get("messages") or [] if message["role"] == "user"]
    parts = [[{"text": content}] if isinstance(content, str) else content for content in contents]
    if not parts or not body.get("tools") or any("tool_use_id" in part for part in parts[-1]):
        return prompt
    for part in itertools.chain(*parts):
        first, then, later = part.get("text", "").partition(" THEN ")
        if then and not first.lstrip().startswith("<system-reminder>"):
            return first if part["text"] == prompt else later
    return prompt


def side_prompt(body):
    """Claude Code asks for a suggested next prompt in a separate request. Only SUGGEST gets one."""
    recent = json.dumps(body.get("messages", [])[-4:])
    if "[SUGGESTION MODE" not in recent:
        return ""
    if '"SUGGEST' not in recent:
        return "EMPTY"
    time.sleep(1)  # A suggestion that comes while the Stop hook still runs is not shown.
    return "SAY<run the tests>"


def words(prompt):
    if "EMPTY" in prompt:
        return
    slow = re.search(r"SLOW(\d+)", prompt)
    for i in range(int(slow[1]) * 2 if slow else 0):
        yield f"word{i} "
        time.sleep(0.5)
    given = re.search(r"SAY<(.*)>", prompt)
    yield given[1] if given else "mock reply"


def shell_command(prompt):
    """What the prompt has the model run, if anything."""
    given = re.search(r"RUN<(.*)>", prompt)
    return given[1] if given else COMMAND if "TOOL" in prompt else None


class Server(ThreadingHTTPServer):
    def __init__(self, port, log):
        super().__init__(("127.0.0.1", port), Handler)
        self.log, self.lock, self.ids = log, threading.Lock(), itertools.count(1)

    def record(self, path, prompt):
        with self.lock, open(self.log, "a") as log:
            log.write(json.dumps({"time": time.time(), "path": path, "prompt": prompt}) + "\n")


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def handle(self):
        with contextlib.suppress(ConnectionError):  # the agent was interrupted or killed
            super().handle()

    def reply(self, content, status=200):
        data = json.dumps(content).encode()
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def event(self, content):
        name = f"event: {content['type']}\n" if "type" in content else ""
        self.wfile.write(f"{name}data: {json.dumps(content)}\n\n".encode())

    def do_GET(self):
        self.server.record(self.path, None)
        self.reply({"data": [], "models": []})

    do_HEAD = do_GET

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "{}")
        counting = re.search("count_?tokens", self.path, re.I)
        prompt = None if counting else prompt_of(body)
        self.server.record(self.path, prompt)
        if counting:
            return self.reply({"input_tokens": 10, "totalTokens": 10})
        prompt = script_of(body, prompt)
        if "DROP" in (prompt or ""):
            return None
        if fault := re.search(r"ERR(\d{3})|QUOTA|OVERFLOW|NOCREDIT", prompt or ""):
            status, error = provider_errors.answer(self.path, int(fault[1]) if fault[1] else fault[0])
            return self.reply(error, status)
        if ":generateContent" in self.path:
            return self.reply(
                {
                    "candidates": [
                        {"content": {"role": "model", "parts": [{"text": "{}"}]}, "finishReason": "STOP"}
                    ]
                }
            )
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        apis = {"/messages": self.anthropic, "/responses": self.openai_responses, "/chat/": self.openai_chat}
        api = next((api for path, api in apis.items() if path in self.path), self.gemini)
        return api(prompt or side_prompt(body), next(self.server.ids))

    def anthropic(self, prompt, n):
        def send(kind, **fields):
            self.event({"type": kind, **fields})

        path, _, text = prompt.partition("WRITE<")[2].partition(">")[0].partition("=")
        shell = ("Bash", {"command": shell_command(prompt), "description": "Create a file"})
        known = {
            "WRITE<": ("Write", {"file_path": path, "content": text + "\n"}),
            "RUN<" if "RUN<" in prompt else "TOOL": shell,
            "BGJOB": ("Bash", {"command": "sleep 4", "description": "Wait", "run_in_background": True}),
            "SERVER": ("Bash", {"command": "sleep 900", "description": "Serve", "run_in_background": True}),
            "SUBAGENT": ("Agent", SUBTASK),
            "ASKQ": ("AskUserQuestion", {"questions": [QUESTION]}),
        }
        calls = [call for word, call in known.items() if word in prompt]
        send(
            "message_start",
            message={
                "id": f"msg_{n}",
                "type": "message",
                "role": "assistant",
                "model": "mock",
                "content": [],
                "usage": {"input_tokens": 10, "output_tokens": 1},
            },
        )
        while "HANG" in prompt:
            send("ping")
            time.sleep(1)
        for index, (name, arguments) in enumerate(calls):
            block = {"type": "tool_use", "id": f"toolu_{n}_{index}", "name": name, "input": {}}
            send("content_block_start", index=index, content_block=block)
            delta = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
            send("content_block_delta", index=index, delta=delta)
            send("content_block_stop", index=index)
        if not calls:
            send("content_block_start", index=0, content_block={"type": "text", "text": ""})
            for word in words(prompt):
                send("content_block_delta", index=0, delta={"type": "text_delta", "text": word})
            send("content_block_stop", index=0)
        ending = "max_tokens" if "CUTOFF" in prompt else "refusal" if "REFUSE" in prompt else "end_turn"
        send(
            "message_delta",
            delta={"stop_reason": "tool_use" if calls else ending},
            usage={"output_tokens": 5},
        )
        send("message_stop")

    def openai_responses(self, prompt, n):
        def send(kind, **fields):
            self.event({"type": "response." + kind, **fields})

        send("created", response={"id": f"resp_{n}"})
        if command := shell_command(prompt):
            arguments = {"cmd": command}
            if "UNASKED" not in prompt:
                arguments |= {"sandbox_permissions": "require_escalated", "justification": "Create a file?"}
            item = {
                "type": "function_call",
                "call_id": f"call_{n}",
                "name": "exec_command",
                "arguments": json.dumps(arguments),
            }
        else:
            item = {"type": "message", "role": "assistant", "id": f"msg_{n}", "content": []}
            send("output_item.added", output_index=0, item=item)
            text = ""
            for word in words(prompt):
                text += word
                send("output_text.delta", item_id=item["id"], output_index=0, content_index=0, delta=word)
            item["content"] = [{"type": "output_text", "text": text}]
        send("output_item.done", output_index=0, item=item)
        response = {"id": f"resp_{n}", "usage": {"input_tokens": 10, "output_tokens": 5, "total_tokens": 15}}
        if "CUTOFF" in prompt:
            why = {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}
            send("incomplete", response=response | why)
        else:
            send("completed", response=response)

    def openai_chat(self, prompt, n):
        def send(delta, finish=None):
            self.event(
                {
                    "id": f"chat_{n}",
                    "object": "chat.completion.chunk",
                    "model": "mock",
                    "choices": [{"index": 0, "delta": delta, "finish_reason": finish}],
                }
            )

        calls = {
            "TOOL": ("bash", {"command": shell_command(prompt), "description": "Create a file"}),
            "RUN<": ("bash", {"command": shell_command(prompt), "description": "Run it"}),
            "SUBAGENT": ("task", {**SUBTASK, "subagent_type": "general"}),
            "ASKQ": ("question", {"questions": [QUESTION]}),
        }
        if call := next((call for word, call in calls.items() if word in prompt), None):
            function = {"name": call[0], "arguments": json.dumps(call[1])}
            send(
                {
                    "role": "assistant",
                    "tool_calls": [{"index": 0, "id": f"call_{n}", "type": "function", "function": function}],
                }
            )
            send({}, "tool_calls")
        else:
            for word in words(prompt):
                send({"role": "assistant", "content": word})
            send({}, "length" if "CUTOFF" in prompt else "stop")
        self.wfile.write(b"data: [DONE]\n\n")

    def gemini(self, prompt, _):
        def send(part, **fields):
            self.event(
                {
                    "candidates": [{"content": {"role": "model", "parts": [part]}, **fields}],
                    "usageMetadata": {
                        "promptTokenCount": 10,
                        "candidatesTokenCount": 5,
                        "totalTokenCount": 15,
                    },
                }
            )

        if command := shell_command(prompt):
            call = {"name": "run_shell_command", "args": {"command": command}}
            return send({"functionCall": call}, finishReason="STOP")
        if "ASKQ" in prompt:
            call = {"name": "ask_user", "args": {"questions": [{**QUESTION, "type": "choice"}]}}
            return send({"functionCall": call}, finishReason="STOP")
        for word in words(prompt):
            send({"text": word})
        return send({"text": ""}, finishReason="MAX_TOKENS" if "CUTOFF" in prompt else "STOP")
