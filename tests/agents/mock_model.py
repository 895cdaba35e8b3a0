"""A mock model server for four APIs. README.md lists the words in a prompt that choose its reply."""

import contextlib
import itertools
import json
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from agents import provider_errors
from agents.mock_replies import Reply, api_of, split_calls
from agents.mock_requests import prompt_of, prompts_of, result_of


def words_for(prompt, prompts):
    """`A THEN B` is A for the prompt that says so, and B for each later one in its conversation."""
    for text in prompts:
        first, then, later = text.partition(" THEN ")
        if then:
            return first if text == prompt else later
    return prompt or ""


def script_of(body, prompt):
    """The words that choose the reply. `A FINALLY B` is A for a prompt, and B for its tools' results."""
    prompts = prompts_of(body)
    if result_of(body) is None:
        return words_for(prompt, prompts).partition(" FINALLY ")[0]
    if prompt is None and prompts:
        return words_for(prompts[-1], prompts).partition(" FINALLY ")[2]
    return words_for(prompt, prompts)


def side_prompt(body):
    """Claude Code asks for a suggested next prompt in a separate request. Only SUGGEST gets one."""
    recent = json.dumps(body.get("messages", [])[-4:])
    if "[SUGGESTION MODE" not in recent:
        return ""
    if '"SUGGEST' not in recent:
        return "EMPTY"
    time.sleep(1)  # A suggestion that comes while the Stop hook still runs is not shown.
    return "SAY<run the tests>"


class Server(ThreadingHTTPServer):
    def __init__(self, port, log):
        super().__init__(("127.0.0.1", port), Handler)
        self.log, self.lock, self.ids = log, threading.Lock(), itertools.count(1)

    def record(self, path, body, prompt):
        prompts = prompts_of(body)
        entry = {
            "time": time.time(),
            "path": path,
            "prompt": prompt,
            "earlier": prompts if prompt is None else prompts[:-1],
            "result": result_of(body),
        }
        with self.lock, open(self.log, "a") as log:
            log.write(json.dumps(entry) + "\n")


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def handle(self):
        with contextlib.suppress(ConnectionError):  # the agent was interrupted or killed
            super().handle()

    def begin(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()

    def reply(self, content, status=200, headers=None):
        data = json.dumps(content).encode()
        self.begin(
            status, {"content-type": "application/json", "content-length": len(data), **(headers or {})}
        )
        self.wfile.write(data)

    def limit_headers(self, fault):
        return provider_errors.limit_headers(self.path, fault)

    def fail(self, fault):
        status, error = provider_errors.answer(self.path, fault)
        self.reply(error, status, self.limit_headers(fault) if status == 429 else None)

    def do_GET(self):
        self.server.record(self.path, {}, None)
        self.reply({"data": [], "models": []})

    do_HEAD = do_GET

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "{}")
        if re.search("count_?tokens", self.path, re.I):
            self.server.record(self.path, {}, None)
            return self.reply({"input_tokens": 10, "totalTokens": 10})
        prompt = prompt_of(body)
        self.server.record(self.path, body, prompt)
        script = script_of(body, prompt)
        _, words = split_calls(script)
        if "DROP" in words:
            return None
        if fault := re.search(r"ERR(\d{3})|QUOTA|OVERFLOW|NOCREDIT|BADKEY", words):
            return self.fail(int(fault[1]) if fault[1] else fault[0])
        if ":generateContent" in self.path:
            content = {"role": "model", "parts": [{"text": "{}"}]}
            return self.reply({"candidates": [{"content": content, "finishReason": "STOP"}]})
        self.begin(200, {"content-type": "text/event-stream"})
        return api_of(self.path)(Reply(self.wfile, body, script or side_prompt(body), next(self.server.ids)))
