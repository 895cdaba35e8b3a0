"""Reads the conversation out of a request to any of the mock's four APIs."""

import itertools
import json

# How the texts begin that an agent adds to a conversation in the user's name.
ADDED_BY_AGENTS = (
    "<system-reminder>",
    "[SUGGESTION MODE",
    "<environment_context>",
    "<turn_aborted>",
    "<session_context>",
)


def messages(body):
    return body.get("messages") or body.get("input") or body.get("contents") or []


def parts(message):
    content = message.get("content", message.get("parts")) or []
    return [{"text": content}] if isinstance(content, str) else content


def user_texts(message):
    if message.get("role") != "user":
        return []
    texts = (part["text"] for part in parts(message) if "text" in part)
    before_files = itertools.takewhile(lambda text: "--- Content from referenced" not in text, texts)
    return [text for text in before_files if not text.lstrip().startswith(ADDED_BY_AGENTS)]


def tool_results(message):
    """Each result as text: itself if it is a string, else its JSON."""
    if message.get("role") == "tool":
        results = [message["content"]]
    elif message.get("type", "").endswith("_call_output"):
        results = [message["output"]]
    else:
        results = [
            part["functionResponse"]["response"] if "functionResponse" in part else part.get("content", "")
            for part in parts(message)
            if "tool_use_id" in part or "functionResponse" in part
        ]
    return [each if isinstance(each, str) else json.dumps(each, ensure_ascii=False) for each in results]


def newest(body):
    """The last message from the user or a tool. Empty for a request with no tools, such as for a title."""
    candidates = reversed(messages(body)) if body.get("tools") else []
    return next((each for each in candidates if each.get("role") == "user" or tool_results(each)), {})


def prompt_of(body):
    """The user's text if this request starts a turn, else None."""
    return next(reversed(user_texts(newest(body))), None)


def result_of(body):
    """The last tool's result if this request brings one, else None."""
    return next(reversed(tool_results(newest(body))), None)


def prompts_of(body):
    """All of the user's texts, oldest first."""
    return [text for message in messages(body) for text in user_texts(message)] if body.get("tools") else []


def offered_tool(body, name):
    """The declaration of a tool of the OpenAI APIs, with its `namespace` if it has one. Empty if none."""
    for tool in body.get("tools", []):
        for inner in tool.get("tools", []):
            if name in (inner["name"], f"{tool['name']}.{inner['name']}"):
                return inner | {"namespace": tool["name"]}
        if tool.get("function", tool).get("name") == name:
            return tool.get("function", tool)
    return {}
