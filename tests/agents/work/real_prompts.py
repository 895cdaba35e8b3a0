"""Many varied prompts reach the model through `tabq work`, exact and once.

PROMPTS, in the environment of tests/agents/run, sets a lower count for a quick run.
"""

import json
import os
import random
import re
from collections import Counter

import pytest

from agents.work.driven import by_protocol

COUNTS = {"claude": 1000, "codex": 1000}
OTHER_COUNT = 200
ITEM_S = 60
# No capitals, as the mock's words have them.
WORDS = [
    *("fix", "the", "parser", "src/main.c", "--force", "50%", "%s", "{0}", "a&b;c|d", "<b>", "</b>", "&amp;"),
    *(
        '"double"',
        "'single'",
        "`ticks`",
        "```",
        '{"type":"user"}',
        "\\",
        "\\n",
        "\\u0041",
        "$(id)",
        "${x}",
        "$1",
    ),
    *("@name", "a@example.com", "#12", "/", "!", "*", "~", ":smile:"),
    *("日本語", "한국어", "עברית", "हिन्दी", "😀", "👩\u200d👩\u200d👧", "\U0010ffff", "\ufffd"),
    *("\u00e9", "e\u0301", "\ufb01", "\u202eright to left\u202c", "\ufeff"),
]
GAPS = [" "] * 12 + [
    "  ",
    "\t",
    "\n",
    "\r\n",
    "\r",
    "\n\n\n",
    " \n",
    "\n    ",
    "\n\t",
    "\u00a0",
    "\u2028",
    "\u2029",
]
# Commands, shell escapes, mentions, memories and skills, to one agent or another.
STARTS = [
    "/notes/todo.md is wrong",
    "/nosuchcommand",
    "!ls",
    "! ls",
    "@nosuchfile",
    "@README",
    "# heading",
    "#note",
]
STARTS += ["$nosuchskill", "$", "-h", "&", "?", "  ", "\t", "\n\n", "\u2028", "\u00a0", "", "", "", "", ""]
ENDS = [" ", "\t", "\n", "\r\n", " \\", " @README", " $word", " /", " \u2028", "\u00a0", "", "", ""]
# The words in a prompt, by its number. The longest has about 200 KB, which fits each agent's context.
LONG = {7: 3_000, 57: 25_000}


def prompts(count):
    """The same for a seed, so a lower count gives the first of them. The number makes each unique."""
    rng = random.Random(15)
    for number in range(count):
        length = LONG.get(number % 200, rng.choice([1, 5, 20, 150]))
        body = "".join(rng.choice(GAPS) + rng.choice(WORDS) for _ in range(length))
        start = STARTS[number % len(STARTS)]
        yield f"{start}{' ' if start.strip() else ''}prompt {number}{body}{rng.choice(ENDS)}"


def as_queued(text):
    """tabq itself makes these changes when an item is added."""
    return re.sub("\r\n?", "\n", text).strip(" \t\n")


@by_protocol
@pytest.mark.timeout(0)
def test_prompts_arrive_exact_and_once(project, checkout, driven, model_requests):
    count = int(os.environ.get("PROMPTS") or COUNTS.get(driven.agent, OTHER_COUNT))
    given = list(prompts(count))
    project.run("import", "--format", "json", "-", input=json.dumps(given))
    texts = [as_queued(text) for text in given]
    assert project.texts() == texts

    done = project.run(*driven.work("-j", "2"), status=None, timeout=count * ITEM_S)

    requests = [request for request in model_requests() if request["prompt"] is not None]
    expected, received = Counter(texts), Counter(request["prompt"] for request in requests)
    assert sorted(received - expected) == sorted(expected - received) == []
    assert [request["earlier"] for request in requests] == [[]] * count
    assert Counter(entry["outcome"] for entry in project.json("review")) == {"ok": count}
    assert done.returncode == 0, done.stderr
