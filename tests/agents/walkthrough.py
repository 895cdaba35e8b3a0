"""docs/overnight.md with the real Claude Code. Only tests/agents/run starts this, inside isolate.

The test's clock follows real time, but skips the wait for a limit's reset.
"""

import json
import os
import re
import subprocess
import threading
import time
from datetime import datetime
from pathlib import Path

import pytest

from agents import mock_model
from agents.provider_errors import RESET_S
from agents.subscription import log_in, serving
from support.outcomes import drained
from support.pty_user import Terminal

PAGE = Path(__file__).parents[2] / "docs" / "overnight.md"
CHECK = "! grep -rn TODO docs"
LIMITED, UNFINISHED = "remove", "export"


@pytest.fixture
def model(monkeypatch):
    """A mock that writes the page that each task names. One task meets a limit, and one leaves a TODO."""
    prompt_of = mock_model.prompt_of

    def choose_reply(body):
        if (prompt := prompt_of(body)) is None:
            return None
        context = json.dumps(body["messages"])
        server.prompts.append((prompt.strip(), set(re.findall(r"Document `notes (\w+)`", context))))
        verb = min(server.prompts[-1][1])
        if not prompt.startswith("Document"):
            return f"RUN<echo finished > docs/{verb}.md>"
        text = "TODO" if verb == UNFINISHED else "finished"
        return "ERR429" if verb == LIMITED else f"RUN<echo {text} > docs/{verb}.md>"

    monkeypatch.setattr(mock_model, "prompt_of", choose_reply)
    with serving(reset=(int(time.time()) // 3600 + 3) * 3600) as server:
        server.prompts = []
        yield server


@pytest.fixture
def set_clock(tabq):
    """Gives a function that moves tabq's clock forward to a time, in seconds since 1970."""
    clock, ended, ahead = tabq.drive_clock(), threading.Event(), [0]

    def tick():
        clock.advance(time.time() + ahead[0] - clock.utc_ms / 1000)

    def follow_real_time():
        while not ended.wait(0.02):
            tick()

    clock.utc_ms = round(time.time() * 1000)
    tick()
    threading.Thread(target=follow_real_time, daemon=True).start()
    yield lambda to: ahead.insert(0, to - time.time())
    ended.set()


def test_a_checklist_runs_through_the_night_untouched(tabq, model, set_clock):
    checklist, commands = re.findall(r"```(?:markdown|sh)\n(.*?)```", PAGE.read_text(), re.S)[:2]
    verbs = re.findall(r"\[ \] Document `notes (\w+)`", checklist)
    assert len(verbs) == 10
    project = tabq.cwd / "notes"
    (project / "docs").mkdir(parents=True)
    (project / "tonight.md").write_text(checklist)
    subprocess.run(["git", "init", "-q", project], check=True)
    log_in(tabq.home, model)
    tabq.cwd = project
    tabq.env.update(ISOLATED_AGENTS=os.environ["ISOLATED_AGENTS"], TZ="Europe/Berlin")
    del tabq.env["TABQ_TAB"]

    *before, last = commands.splitlines()
    subprocess.run(["sh", "-ec", "\n".join(before)], env=tabq.env, cwd=project, check=True)
    with Terminal(["sh", "-c", f"exec {last}"], env=tabq.env, cwd=project) as nobody:
        lifts = model.reset + 60
        tabq.until(
            lambda ls: ls["follow_up_at"] and datetime.fromisoformat(ls["follow_up_at"]).timestamp() == lifts,
            timeout=120,
        )
        why = tabq.run("why").stdout
        print(why)
        assert "(Europe/Berlin)" in why
        set_clock(lifts)
        tabq.run("wait", "--timeout", "2m", timeout=150)
        nobody.expect(b"notes: The queue has drained.")

    assert [outcome for _, outcome in drained(tabq)] == ["ok"] * 10
    assert {page.stem: page.read_text() for page in (project / "docs").iterdir()} == dict.fromkeys(
        verbs, "finished\n"
    )
    # Each request has only its own task, so the context was cleared before it.
    extra = {LIMITED: ["continue"], UNFINISHED: ["The"]}
    assert [(prompt.split()[0], tasks) for prompt, tasks in model.prompts] == [
        (word, {verb}) for verb in verbs for word in ["Document", *extra.get(verb, [])]
    ]
    report = tabq.run("log", "--report").stdout
    print(report)
    assert report.count("- Outcome: ok") == report.count(f"- Check: `{CHECK}` passed") == 10
    assert report.count("after 1 repair") == 1
    assert report.count("mock reply") == 10


# Gemini CLI and OpenCode try again by themselves for as long as a limit lasts.
@pytest.mark.parametrize("name", ["codex", "pi"])
def test_the_other_agents_pass_on_a_servers_reset_time(tabq, name, set_clock, start, model_prompts):
    tabq.run("set", "on_limit", "wait")
    tabq.run("set", "limit_backoff", "1d")
    tabq.add("QUOTA" if name == "codex" else "ERR429")
    start()
    waiting = tabq.until(lambda ls: ls["follow_up_at"], timeout=120)
    if name == "codex":
        assert "try again at" in waiting["detail"]
        set_clock(time.time() + RESET_S + 60)
    tabq.run("wait", "--timeout", "20s")
    assert model_prompts()[-1] == "continue"
