"""Each real agent takes fifty prompts while a scripted user interferes, at seeded random moments."""

import random
import time

from agents.marks import BOOT_S
from support.outcomes import drained

SIZES = [(50, 18), (160, 50), (80, 24), (100, 30)]
KINDS = [
    "{n} a\nb\nc",
    "\n".join(f"line {{n}}.{line}" for line in range(59)),
    "{n} 日本語のテストを書いてください。한국어 😀",
    "{n} " + " ".join(f"word{word:04}" for word in range(340)),
    "{n} " + "长" * 1000,
    "{n} ends in a backslash \\",
    "{n} look at @README.md",
    "{n} costs $dollars",
    "/notes/todo.md is wrong in line {n}",
    "{n} first\n\n    indented\n\n> quoted",
    "{n} SLOW1 \"quotes\" and 'quotes' and `ticks`",
    "{n} plain",
]


class ScriptedUser:
    """Each action leaves the box empty. `sent` has the prompts that the user sent by hand."""

    def __init__(self, tabq, name, user, rng):
        self.tabq, self.name, self.user, self.rng = tabq, name, user, rng
        self.sent = []
        self.holds_with_items = 0

    def type(self, text):
        for key in text:
            self.user.type(key)
            time.sleep(self.rng.uniform(0.03, 0.08))

    def wait_for_hold(self, *holds):
        listing = self.tabq.until(lambda ls: ls["hold"] in (*holds, "stopped"), timeout=60)
        assert listing["hold"] in holds, self.tabq.run("why", "--screen").stdout
        return listing

    def assert_held(self, *holds):
        """Checks that the tab stays in one of `holds`, and sends nothing, while the user does nothing."""
        before = self.wait_for_hold(*holds)
        time.sleep(self.rng.uniform(0.6, 1.2))
        after = self.tabq.json("ls")
        assert after["hold"] in holds
        assert after["items"] == before["items"]
        self.holds_with_items += bool(after["items"])

    def draft_and_send(self):
        self.sent.append(f"my own words {len(self.sent)}")
        self.type(self.sent[-1])
        self.assert_held("draft")
        self.user.type("\r")

    def draft_and_erase(self):
        self.type("fix th")
        self.assert_held("draft")
        self.type("\x7f" * 6)

    def open_picker(self):
        self.type("/models" if self.name == "opencode" else "/model")
        self.assert_held("draft", "picker")
        self.user.type("\r")
        self.assert_held("picker")
        self.user.type("\x1b")
        time.sleep(0.3)  # A key straight after Esc would read as Alt with that key.

    def resize(self):
        self.user.resize(*self.rng.choice(SIZES))

    def unfocus(self):
        self.user.type("\x1b[O")

    def approve_tool(self, made):
        # The status comes up to a second before the dialog is drawn, and a key in between is lost.
        self.wait_for_hold("dialog")
        deadline = time.monotonic() + 30
        while "\ndialog, by the profile" not in (screen := self.tabq.run("why", "--screen").stdout):
            assert time.monotonic() < deadline, screen
        self.assert_held("dialog")
        assert not made.exists()
        self.user.type("\r")


def test_fifty_prompts_arrive_once_in_order_and_exact(tabq, name, start, model_prompts):
    rng = random.Random(name)
    scripted = ScriptedUser(tabq, name, start(), rng)
    tabq.until_hold(None, timeout=BOOT_S)
    made = tabq.cwd / "made-by-tool"
    texts = []

    def add(kind):
        texts.append(kind.format(n=len(texts)))
        tabq.add(texts[-1])

    for _ in range(5):
        for _ in range(8):
            add(KINDS[len(texts) % len(KINDS)])
        acts = [scripted.draft_and_send, scripted.draft_and_erase, scripted.open_picker]
        acts += [scripted.resize, scripted.unfocus]
        for act in rng.sample(acts, len(acts)):
            time.sleep(rng.uniform(0, 1))
            act()
        # The user types nothing now, as a key of theirs could answer the dialog. pi has none.
        add("{n} TOOL")
        add("{n} after the tool")
        if name != "pi":
            scripted.approve_tool(made)
        assert {outcome for _, outcome in drained(tabq, timeout=120)} == {"ok"}
        made.unlink()

    assert [turn["text"] for turn in tabq.json("log")] == texts
    asked = model_prompts()
    assert [prompt for prompt in asked if prompt not in scripted.sent] == texts
    assert [prompt for prompt in asked if prompt in scripted.sent] == scripted.sent
    assert len(texts) == 50
    assert scripted.holds_with_items >= 5
