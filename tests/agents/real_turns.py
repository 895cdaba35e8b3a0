"""How the real agents' turns end."""

import json
import re
import time

from agents.marks import BOOT_S, only
from support.outcomes import all_ok, drained, stopped

CLEAR = {"pi": "/new", "opencode": "/new"}
COMPACT = {"gemini": "/compress"}


def last_words(tabq):
    return tabq.json("log")[-1]["detail"]


def test_last_words_commands_and_a_bang_with_no_terminal(project, name, model_prompts):
    prose = ["SAY<Shall I go on?>", "é 👨\u200d👩 a\u00a0b", *(["!touch ran"] if name != "pi" else [])]
    texts = [*prose, COMPACT.get(name, "/compact"), CLEAR.get(name, "/clear"), "after"]
    for text in texts:
        project.add(text)
    project.start("run", "--", "env", "NO_COLOR=1", name)
    assert drained(project, timeout=BOOT_S) == all_ok(*texts)
    assert project.json("log")[0]["detail"] == "Shall I go on?"
    assert [prompt for prompt in model_prompts() if prompt in texts] == [*prose, "after"]
    assert not (project.cwd / "ran").exists()


def test_esc_an_error_and_a_limit_stop_the_queue(tabq, name, start, model_prompts):
    tabq.run("set", "on_limit", "stop")
    user = start()
    tabq.until_hold(None, timeout=BOOT_S)
    overflow = [] if name == "opencode" else ["OVERFLOW"]  # OpenCode compacts and goes on.
    for text in ("SLOW60", "ERR400", *overflow, "ERR429", "never"):
        tabq.add(text)
    user.expect("word1")  # Before any output, Esc would put Claude Code's prompt back as a draft.
    if name == "opencode":
        user.press("\x1b", "again to interrupt")
    user.type("\x1b")
    assert stopped(tabq) == "interrupted"
    tabq.run("skip")
    assert stopped(tabq) == "error"
    assert re.search("valid dictionary|expected an array|invalid argument", tabq.run("why").stdout)
    if overflow:
        tabq.run("skip")
        assert stopped(tabq) == "error"  # The count of tokens in the message contains "429".
    if name not in ("gemini", "opencode"):  # These retry for as long as a limit lasts.
        tabq.run("skip")
        assert stopped(tabq, timeout=90) == "limit"
        tabq.run("pause")
        tabq.run("skip")
        assert re.search("429|[Rr]ate limit", last_words(tabq))
    assert "never" not in model_prompts()


@only("codex")
def test_keys_as_a_turn_ends_do_not_interrupt_it(tabq, start):
    user = start()
    texts = [f"turn {number}" for number in range(5)]
    for count, text in enumerate(texts, 1):
        tabq.add(text)
        tabq.until(lambda ls: ls["started"] or not ls["items"], timeout=BOOT_S)
        while len(tabq.json("log")) < count and tabq.json("ls")["hold"] != "stopped":
            for _ in range(20):
                user.type("\x1b[F")
                time.sleep(0.003)
        assert drained(tabq) == all_ok(*texts[:count])


@only("claude", "codex", "pi", "opencode")
def test_an_empty_reply_stops_the_queue(tabq, start):
    for text in ("EMPTY 1", "EMPTY 2"):
        tabq.add(text)
    start()
    assert stopped(tabq, timeout=BOOT_S) == "error"
    assert "empty reply" in tabq.run("why").stdout
    assert tabq.texts() == ["EMPTY 1", "EMPTY 2"]


@only("claude")
def test_a_server_in_the_background_holds_nothing(tabq, start):
    texts = ["SERVER", "SERVER again", "after"]
    for text in texts:
        tabq.add(text)
    start()
    assert drained(tabq, timeout=BOOT_S) == all_ok(*texts)


@only("claude", "opencode")
def test_a_subagent_ends_no_turn(tabq, start, model_prompts):
    for text in ("SUBAGENT", "after"):
        tabq.add(text)
    start()
    assert drained(tabq, timeout=BOOT_S) == all_ok("SUBAGENT", "after")
    asked = model_prompts()
    assert (asked[:2], asked[-1]) == (["SUBAGENT", "subtask SLOW3"], "after")
    assert tabq.json("log")[0]["detail"] == "mock reply"


@only("claude", "opencode")
def test_a_nested_agent_ends_no_turn(tabq, name, start, model_prompts):
    nested = {"claude": "claude -p inner", "opencode": "opencode run inner"}[name]
    texts = [f"RUN<{nested} </dev/null; sleep 2; touch waited>", "after"]
    for text in texts:
        tabq.add(text)
    user = start()
    tabq.until_hold("dialog", timeout=BOOT_S)
    user.expect("touch waited")
    tabq.run("wait", "--timeout", "2s", status=3)
    user.type("\r")
    tabq.until(lambda ls: len(ls["items"]) < 2 or ls["hold"] == "stopped", timeout=BOOT_S)
    assert (tabq.cwd / "waited").exists()
    assert drained(tabq) == all_ok(*texts)
    assert [prompt.strip() for prompt in model_prompts()] == [texts[0], "inner", "after"]


@only("claude", "opencode")
def test_the_users_own_hooks_still_run(tabq, name, start):
    ran = tabq.cwd / "ran"
    args = []
    if name == "claude":
        args = [
            "--settings",
            json.dumps({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "touch ran"}]}]}}),
        ]
    else:
        plugin = tabq.home / "mine.js"
        plugin.write_text(f'export const Mine = async () => (await Bun.write("{ran}", ""), {{}});')
        tabq.env["OPENCODE_CONFIG_CONTENT"] = json.dumps({"plugin": [str(plugin)]})
    tabq.add("hello")
    start(*args)
    assert drained(tabq, timeout=BOOT_S) == all_ok("hello")
    assert last_words(tabq) == "mock reply"
    assert ran.exists()
