"""Turns that have failed, although the real agent's status says done or working."""

import json
import time
from datetime import datetime

from agents.marks import BOOT_S, only
from agents.provider_errors import RESET_S
from support.outcomes import all_ok, drained, stopped


def why(tabq):
    return tabq.json("why")["reason"]


@only("claude")
def test_a_prompt_that_the_users_hook_blocks_stops(tabq, start, model_prompts):
    block = {"type": "command", "command": "if grep -q second; then echo no >&2; exit 2; fi"}
    for text in ("first", "second"):
        tabq.add(text)
    start("--settings", json.dumps({"hooks": {"UserPromptSubmit": [{"hooks": [block]}]}}))
    assert stopped(tabq, timeout=BOOT_S) == "error"
    assert "did not answer" in why(tabq)
    assert (tabq.texts(), model_prompts()) == (["second"], ["first"])


@only("claude", "pi", "gemini", "opencode")
def test_a_turn_whose_only_tool_is_denied_stops(tabq, name, start):
    policy = tabq.home / "policy.toml"
    policy.write_text(
        '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "touch"\n'
        'decision = "deny"\npriority = 900\n'
    )
    tabq.env["OPENCODE_PERMISSION"] = json.dumps({"bash": {"*": "allow", "touch *": "deny"}})
    guard = tabq.home / "guard.js"
    guard.write_text(
        'export default (pi) => pi.on("tool_call", ({ input }) => ({ block: /^touch/.test(input.command) }));'
    )
    for text in ("RUN<ls>", "RUN<ls missing>", "TOOL"):
        tabq.add(text)
    flags = {"claude": ["--permission-mode", "dontAsk"], "pi": ["-e", guard], "gemini": ["--policy", policy]}
    start(*flags.get(name, []))
    assert stopped(tabq, timeout=BOOT_S) == "error"
    assert tabq.texts() == ["TOOL"]
    tabq.run("skip")
    tool = {"claude": "Bash", "gemini": "run_shell_command"}.get(name, "bash")
    assert f"denied {tool}" in tabq.json("log")[-1]["detail"]


def test_a_reply_that_is_cut_off_stops_unless_the_agent_goes_on(tabq, name, start):
    tabq.add("CUTOFF SAY<half>")
    start()
    if name == "claude":
        assert drained(tabq, timeout=BOOT_S) == all_ok("CUTOFF SAY<half>")
        assert tabq.json("log")[0]["detail"] == "mock reply"
    else:
        assert stopped(tabq, timeout=BOOT_S) == "error"
        assert {"codex": "max_output_tokens", "gemini": "truncated"}.get(name, "cut off") in why(tabq)


@only("codex", "gemini")
def test_what_has_scrolled_off_the_screen_still_counts(tabq, start):
    words = " ".join(f"word{number}" for number in range(700))
    for text in (f"SAY<{words}>", f"CUTOFF SAY<{words}>"):
        tabq.add(text)
    start()
    assert stopped(tabq, timeout=BOOT_S) == "error"
    assert [turn["outcome"] for turn in tabq.json("log")] == ["ok"]
    assert tabq.json("log")[0]["detail"].endswith(words[-1000:])


@only("codex")
def test_a_usage_limit_keeps_its_reset_time(tabq, start):
    tabq.run("set", "on_limit", "wait")
    tabq.add("QUOTA")
    start()
    assert stopped(tabq, timeout=BOOT_S) == "limit"
    assert "try again at" in why(tabq)

    def at_reset(listing):
        wait_s = (
            datetime.fromisoformat(listing["follow_up_at"].replace("Z", "+00:00")).timestamp() - time.time()
        )
        return abs(wait_s - RESET_S) < 120

    tabq.until(at_reset)


@only("gemini")
def test_the_dialog_of_a_spent_quota_is_a_limit(tabq, start, model_prompts):
    tabq.run("set", "on_limit", "wait")
    tabq.run("set", "limit_backoff", "2s")
    tabq.add("QUOTA")
    user = start()
    user.expect("Keep trying")
    assert stopped(tabq) == "limit"
    assert "Usage limit reached" in why(tabq)
    tabq.until_hold("dialog")
    user.type("2")
    tabq.until(lambda ls: not ls["items"])
    assert drained(tabq) == all_ok("QUOTA")
    assert model_prompts() == ["QUOTA", "continue"]
