"""Streams the reply that a prompt's words choose, in the events of each of the mock's four APIs."""

import json
import re
import time

from agents.mock_requests import offered_tool, prompts_of

COMMAND = "touch made-by-tool"
SUBTASK = {"description": "Help", "prompt": "subtask SLOW3"}
QUESTION = {
    "question": "Which colour?",
    "header": "Colour",
    "options": [{"label": "Red", "description": "warm"}, {"label": "Blue", "description": "cool"}],
}
SINGLE_CHOICE = QUESTION | {"multiSelect": False}
INPUT_TOKENS, OUTPUT_TOKENS = 10, 5


def split_calls(words):
    """The tool and arguments of each CALL<tool json>, and the words that are outside them."""
    calls = []
    while found := re.search(r"CALL<(\S+) ", words):
        arguments, end = json.JSONDecoder().raw_decode(words, found.end())
        calls.append((found[1], arguments))
        words = words[: found.start()] + words[end + 1 :]
    return calls, words


class Reply:
    def __init__(self, stream, body, words, number):
        self.stream, self.body, self.number = stream, body, number
        self.given_calls, self.words = split_calls(words)
        self.path, _, line = self.words.partition("WRITE<")[2].partition(">")[0].partition("=")
        self.content = line + "\n"
        given = re.search(r"RUN<(.*)>", self.words)
        self.command = given[1] if given else COMMAND
        self.counts_tokens = not any("NOUSAGE" in prompt for prompt in prompts_of(body))

    def event(self, content):
        name = f"event: {content['type']}\n" if "type" in content else ""
        self.stream.write(f"{name}data: {json.dumps(content)}\n\n".encode())

    def hang(self, keep_alive=b": keep-alive\n\n"):
        while "HANG" in self.words:
            self.stream.write(keep_alive)
            time.sleep(1)

    def calls(self, write, shell, **others):
        """Those of an API's calls that the words ask for. A call is a tool's name and its arguments."""
        known = {"WRITE<": write, "RUN<" if "RUN<" in self.words else "TOOL": shell, **others}
        return [call for word, call in known.items() if word in self.words] + self.given_calls

    def pieces(self):
        if "EMPTY" in self.words:
            return
        slow = re.search(r"SLOW(\d+)", self.words)
        for i in range(int(slow[1]) * 2 if slow else 0):
            yield f"word{i} "
            time.sleep(0.5)
        given = re.search(r"SAY<(.*)>", self.words)
        yield given[1] if given else "mock reply"

    def ending(self, normal, cut_off, refused):
        return cut_off if "CUTOFF" in self.words else refused if "REFUSE" in self.words else normal


def anthropic(reply):
    def send(kind, **fields):
        reply.event({"type": kind, **fields})

    calls = reply.calls(
        ("Write", {"file_path": reply.path, "content": reply.content}),
        ("Bash", {"command": reply.command, "description": "Create a file"}),
        BGJOB=("Bash", {"command": "sleep 4", "description": "Wait", "run_in_background": True}),
        SERVER=("Bash", {"command": "sleep 900", "description": "Serve", "run_in_background": True}),
        SUBAGENT=("Agent", SUBTASK),
        ASKQ=("AskUserQuestion", {"questions": [SINGLE_CHOICE]}),
    )
    message = {"id": f"msg_{reply.number}", "type": "message", "role": "assistant", "model": "mock"}
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": 1}
    send("message_start", message=message | {"content": [], "usage": usage})
    reply.hang(b'event: ping\ndata: {"type": "ping"}\n\n')
    for index, (name, arguments) in enumerate(calls):
        block = {"type": "tool_use", "id": f"toolu_{reply.number}_{index}", "name": name, "input": {}}
        send("content_block_start", index=index, content_block=block)
        delta = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
        send("content_block_delta", index=index, delta=delta)
        send("content_block_stop", index=index)
    if not calls:
        send("content_block_start", index=0, content_block={"type": "text", "text": ""})
        for piece in reply.pieces():
            send("content_block_delta", index=0, delta={"type": "text_delta", "text": piece})
        send("content_block_stop", index=0)
    reason = "tool_use" if calls else reply.ending("end_turn", "max_tokens", "refusal")
    send("message_delta", delta={"stop_reason": reason}, usage={"output_tokens": OUTPUT_TOKENS})
    send("message_stop")


def codex_calls(reply):
    patch = f"*** Begin Patch\n*** Add File: {reply.path}\n+{reply.content}*** End Patch\n"
    # For a model that it does not know, Codex offers no such tool, and takes the patch out of a command.
    write = ("exec_command", {"cmd": f"apply_patch <<'PATCH'\n{patch}PATCH\n"})
    shell = {"cmd": reply.command}
    if "UNASKED" not in reply.words:
        shell |= {"sandbox_permissions": "require_escalated", "justification": "Create a file?"}
    return reply.calls(
        ("apply_patch", patch) if offered_tool(reply.body, "apply_patch") else write,
        ("exec_command", shell),
        ASKQ=("request_user_input", {"questions": [QUESTION | {"id": "colour"}]}),
    )


def openai_responses(reply):
    def send(kind, **fields):
        reply.event({"type": "response." + kind, **fields})

    response = {"id": f"resp_{reply.number}"}
    send("created", response=response)
    reply.hang()
    calls = codex_calls(reply)
    for index, (name, arguments) in enumerate(calls):
        tool = {"name": name} | offered_tool(reply.body, name)
        item = {key: tool[key] for key in ("name", "namespace") if key in tool}
        if tool.get("type") == "custom":
            item |= {"type": "custom_tool_call", "input": arguments}
        else:
            item |= {"type": "function_call", "arguments": json.dumps(arguments)}
        send("output_item.done", output_index=index, item=item | {"call_id": f"call_{reply.number}_{index}"})
    if not calls:
        item = {"type": "message", "role": "assistant", "id": f"msg_{reply.number}", "content": []}
        send("output_item.added", output_index=0, item=item)
        text = ""
        for piece in reply.pieces():
            text += piece
            send("output_text.delta", item_id=item["id"], output_index=0, content_index=0, delta=piece)
        item["content"] = [{"type": "output_text", "text": text}]
        send("output_item.done", output_index=0, item=item)
    if reply.counts_tokens:
        tokens = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS}
        response["usage"] = tokens | {"total_tokens": INPUT_TOKENS + OUTPUT_TOKENS}
    if why := reply.ending(None, "max_output_tokens", "content_filter"):
        send(
            "incomplete", response=response | {"status": "incomplete", "incomplete_details": {"reason": why}}
        )
    else:
        send("completed", response=response)


def openai_chat(reply):
    chunk = {"id": f"chat_{reply.number}", "object": "chat.completion.chunk", "model": "mock"}

    def send(delta, finish=None):
        reply.event(chunk | {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]})

    # OpenCode and pi both have a tool `write`, and name its argument differently.
    path = "filePath" if "filePath" in json.dumps(offered_tool(reply.body, "write")) else "path"
    purpose = "Run it" if "RUN<" in reply.words else "Create a file"
    calls = reply.calls(
        ("write", {path: reply.path, "content": reply.content}),
        ("bash", {"command": reply.command, "description": purpose}),
        SUBAGENT=("task", SUBTASK | {"subagent_type": "general"}),
        ASKQ=("question", {"questions": [SINGLE_CHOICE]}),
    )
    reply.hang()
    for index, (name, arguments) in enumerate(calls):
        call = {"index": index, "id": f"call_{reply.number}_{index}", "type": "function"}
        function = {"name": name, "arguments": json.dumps(arguments)}
        send({"role": "assistant", "tool_calls": [call | {"function": function}]})
    for piece in [] if calls else reply.pieces():
        send({"role": "assistant", "content": piece})
    send({}, "tool_calls" if calls else reply.ending("stop", "length", "content_filter"))
    if reply.counts_tokens and reply.body.get("stream_options", {}).get("include_usage"):
        tokens = {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS}
        reply.event(chunk | {"choices": [], "usage": tokens | {"total_tokens": INPUT_TOKENS + OUTPUT_TOKENS}})
    reply.stream.write(b"data: [DONE]\n\n")


def gemini(reply):
    tokens = {
        "promptTokenCount": INPUT_TOKENS,
        "candidatesTokenCount": OUTPUT_TOKENS,
        "totalTokenCount": INPUT_TOKENS + OUTPUT_TOKENS,
    }
    usage = {"usageMetadata": tokens} if reply.counts_tokens else {}

    def send(*parts, **fields):
        reply.event({"candidates": [{"content": {"role": "model", "parts": parts}, **fields}], **usage})

    calls = reply.calls(
        ("write_file", {"file_path": reply.path, "content": reply.content}),
        ("run_shell_command", {"command": reply.command}),
        ASKQ=("ask_user", {"questions": [SINGLE_CHOICE | {"type": "choice"}]}),
    )
    reply.hang()
    if calls:
        send(*({"functionCall": {"name": name, "args": args}} for name, args in calls), finishReason="STOP")
    elif "REFUSE" in reply.words and "EMPTY" in reply.words:
        reply.event({"promptFeedback": {"blockReason": "SAFETY"}, **usage})
    else:
        for piece in reply.pieces():
            send({"text": piece})
        send({"text": ""}, finishReason=reply.ending("STOP", "MAX_TOKENS", "SAFETY"))


def api_of(path):
    apis = {"/messages": anthropic, "/responses": openai_responses, "/chat/": openai_chat}
    return next((api for part, api in apis.items() if part in path), gemini)
