"""What holds the queue at a real agent's terminal."""

import subprocess

from agents.marks import BOOT_S, only
from agents.work.driven import PI
from support.outcomes import all_ok, drained, stopped
from support.pty_user import Terminal


def pasted(text):
    return f"\x1b[200~{text} \x1b[201~\r"


@only("claude", "codex")
def test_a_draft_a_picker_and_a_dialog_get_no_byte(tabq, start):
    user = start(log_input=True)
    tabq.until_hold(None, timeout=BOOT_S)
    user.type("/model")
    tabq.until_hold("draft")
    tabq.run("now", tabq.add("TOOL"))
    for hold, way_out in (("draft", "\r"), ("picker", "\x1b"), ("dialog", "\r")):
        tabq.until_hold(hold)
        if hold == "dialog":
            tabq.run("now", tabq.add("queued"))
        tabq.run("wait", "--timeout", "2s", status=3)
        assert tabq.json("ls")["hold"] == hold
        user.type(way_out)
    assert drained(tabq) == all_ok("TOOL", "queued")
    assert user.received() == "/model\r\x1b" + pasted("TOOL") + "\r" + pasted("queued")


@only("claude", "codex", "pi", "gemini")
def test_a_trust_dialog_holds_the_queue(tabq, name, start):
    tabq.env["UNTRUSTED"] = "1"
    (tabq.cwd / ".pi/prompts").mkdir(parents=True)  # pi asks only about a project that has files for it.
    tabq.add("queued")
    user = start(log_input=True)
    user.expect({"gemini": "Do you trust", "pi": "Trust project folder?"}.get(name, "Trust this folder?"))
    tabq.run("wait", "--timeout", "4s", status=3)
    assert user.received() == ""
    down = "\x1b[B" if name == "claude" else ""
    user.type(down + "\r")
    assert drained(tabq, timeout=BOOT_S) == all_ok("queued")
    assert user.received() == down + "\r" + pasted("queued")


@only("pi")
def test_an_extensions_dialog_holds_the_queue(tabq, start):
    for text in ("TOOL", "queued"):
        tabq.add(text)
    user = start(*PI[1:])
    tabq.until_hold("dialog", timeout=BOOT_S)
    user.expect("Run this?")
    user.type("\r")
    assert drained(tabq) == all_ok("TOOL", "queued")


@only("claude", "codex")
def test_an_unknown_command_is_not_ok(tabq, start):
    tabq.run("set", "confirm_timeout", "5s")
    tabq.add("/nosuch")
    start()
    assert stopped(tabq, timeout=BOOT_S) == "unconfirmed"


@only("claude", "codex", "gemini")
def test_vims_normal_mode_holds_or_takes_the_prompt_once(tabq, name, start, model_prompts):
    user = start(*(["--settings", '{"editorMode": "vim"}'] if name == "claude" else []))
    if name != "claude":
        tabq.add("/vim")
        drained(tabq, timeout=BOOT_S)
    tabq.until_hold(None, timeout=BOOT_S)
    if name != "codex":  # Codex starts in the normal mode.
        user.type("\x1b")
        tabq.until(lambda ls: ls["hold"] is not None)
    tabq.add("dd is no command")
    if name == "gemini":
        tabq.until_hold("unknown-screen")
        assert "vim's normal mode" in tabq.run("why").stdout
        user.type("i")
    assert drained(tabq)[-1] == ("dd is no command", "ok")
    assert model_prompts() == ["dd is no command"]


@only("claude")
def test_a_suggestion_with_no_colour_is_no_draft(tabq, start):
    tabq.env |= {"NO_COLOR": "1", "CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION": "1"}
    for text in ("one", "two", "SUGGEST"):
        tabq.add(text)
    start().expect("run the tests")
    tabq.add("after")
    assert drained(tabq)[-1] == ("after", "ok")


def test_in_a_small_tmux_window(project, name, model_prompts):
    tmux = ["tmux", "-S", str(project.home / "tmux")]

    def run(*args):
        subprocess.run([*tmux, *args], env=project.env, cwd=project.cwd, check=True)

    run("new-session", "-d", "-x", "50", "-y", "18", *project.argv("run", "--", name))
    try:
        project.until_hold(None, timeout=BOOT_S)
        run("send-keys", "x")
        project.until_hold("draft")
        texts = ["one\ntwo", "a line that is longer than the window is wide, and so it wraps"]
        for text in texts:
            project.add(text)
        run("send-keys", "BSpace")
        assert drained(project, timeout=60) == all_ok(*texts)
        assert model_prompts() == texts
    finally:
        run("kill-server")


@only("claude", "codex")
def test_ctrl_z_and_fg(project, name):
    with Terminal(["bash", "--norc"], env=project.env, cwd=project.cwd) as user:
        user.type(f"tabq run -- {name}\r")
        project.until_hold(None, timeout=BOOT_S)
        user.press("\x1a", "Stopped")
        project.add("queued")
        user.press("echo $((6 * 7))\r", "42")
        user.type("fg\r")
        assert drained(project) == all_ok("queued")
