"""An agent that reports idle in place of done if a key is pressed as its turn ends, as Codex does."""

import pytest

from support.outcomes import stopped

BOX = "\r\n\r\n› \x1b[2mAsk Codex\x1b[m\r\n\r\n  footer\x1b[2A\x1b[3G"
EARLIER = ["› earlier", "• its reply", "", "  Worked for 2s"]


@pytest.fixture
def end_idle(tabq, agent, start):
    """Ends the first item's turn with `idle`, and with these rows above Codex's box."""

    def show(*rows, box=BOX):
        agent.set(picture="\x1b[2J\x1b[H" + "\r\n".join([*EARLIER, *rows]) + box)

    def end(*rows, status="idle"):
        show("› first", *rows)
        agent.say(f"{status}:app=codex")

    start("codex", boot=False, replies=["working:app=codex"])
    show()
    agent.say("idle:app=codex")
    tabq.add("first")
    agent.until_read("first")
    show(box=BOX.replace("\x1b[2mAsk Codex", "first").replace("[3G", "[9G"))
    agent.until_prompts(1)
    return end


def test_the_mark_of_a_whole_turn_makes_it_ok(tabq, end_idle):
    end_idle("• all done", "", "  Worked for 1s")
    tabq.run("wait")
    assert [(turn["outcome"], turn["detail"]) for turn in tabq.json("log")] == [("ok", "all done")]


@pytest.mark.parametrize(
    "rows", [[], ["• half"], ["• half", "  Worked for years, it said", "■ Conversation interrupted"]]
)
def test_without_that_mark_at_its_end_it_was_interrupted(tabq, end_idle, rows):
    end_idle(*rows)
    assert stopped(tabq) == "interrupted"
