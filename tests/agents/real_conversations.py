"""Each tab has an agent and a conversation of its own."""

from agents.marks import BOOT_S, only
from support.outcomes import all_ok, drained

DOWN = "\x1b[B"
# The command, what its picker shows, and the keys that choose the older of two conversations.
PICKERS = {
    "claude": ("/resume", "Resume session", ""),
    "codex": ("/resume", "Resume a previous session", DOWN),
    "pi": ("/resume", "Resume Session", DOWN),
    "gemini": ("/resume ", "Chat Sessions", DOWN),
    "opencode": ("/sessions", "Today", DOWN),
}
CONTINUE = {"codex": ["resume", "--last"], "gemini": ["--resume"], "opencode": ["--continue"]}


def test_another_conversation_pauses_the_tab(tabq, name, start):
    texts = ["one", "/new" if name in ("pi", "opencode") else "/clear", "two"]
    for text in texts:
        tabq.add(text)
    user = start()
    assert drained(tabq, timeout=BOOT_S) == all_ok(*texts)
    command, title, moves = PICKERS[name]
    user.type(command)
    tabq.until(lambda ls: ls["hold"] in ("draft", "picker"))
    tabq.add("meant for the second")
    tabq.run("wait", "--timeout", "1s", status=3)
    user.press("\r", title)
    for keys in (moves, "\r"):
        tabq.run("wait", "--timeout", "2s", status=3)
        user.type(keys)
    assert tabq.until(lambda ls: ls["hold"] == "paused" or not ls["items"])["paused"]
    assert "another conversation" in tabq.run("why").stdout
    assert tabq.texts() == ["meant for the second"]
    tabq.run("resume")
    assert drained(tabq)[-1] == ("meant for the second", "ok")


@only("gemini")
def test_a_checkpoint_is_another_conversation(tabq, start):
    for text in ("one", "/chat save first"):
        tabq.add(text)
    user = start()
    drained(tabq, timeout=BOOT_S)
    user.press("/chat resume first ", "resume first")
    tabq.add("queued")
    tabq.run("wait", "--timeout", "1s", status=3)
    user.type("\r")
    assert tabq.until(lambda ls: ls["paused"] or not ls["items"])["paused"]


@only(*CONTINUE)
def test_the_conversation_that_an_agent_is_started_in_pauses_nothing(tabq, name, start):
    tabq.add("one")
    start()
    drained(tabq, timeout=BOOT_S)
    tabq.run("kill")
    tabq.add("SAY<still here>")
    start(*CONTINUE[name])
    assert not tabq.until(lambda ls: ls["paused"] or not ls["items"], timeout=BOOT_S)["paused"]
    assert tabq.json("log")[-1]["detail"] == "still here"


@only("codex")
def test_two_tabs_do_not_share_codexs_server(project, name):
    def until_empty(tab):
        listing = project.until(
            lambda ls: not ls["items"] or ls["hold"] == "stopped", "-t", tab, timeout=BOOT_S
        )
        assert not listing["items"], project.run("why", "--screen", "-t", tab).stdout

    for tab in "ab":
        project.add("hello", "-t", tab)
        project.start("run", "-t", tab, "--", name, "--dangerously-bypass-approvals-and-sandbox")
        until_empty(tab)
    project.add('UNASKED RUN<echo "$TABQ_TAB" > tab>', "-t", "b")
    until_empty("b")
    assert (project.cwd / "tab").read_text() == "b\n"
    project.add("SLOW5", "-t", "b")
    project.until(lambda ls: ls["started"], "-t", "b")
    project.run("kill", "-t", "a")
    until_empty("b")
