"""The popup shows the questions of real workers, and answers only the one that the person has seen."""

import os
import signal

import pytest

from support.work import CLAUDE, why_set_aside

COLOUR = {"questions": [{"question": "Which colour?", "options": [{"label": "Red"}, {"label": "<b>Blue"}]}]}


def ask(command, tool="Bash"):
    """A line of the agent's script. The file `told` gets "ran" if the command is allowed, or else why not."""
    arguments = {"command": command} if tool == "Bash" else command
    return f"print(tool({tool!r}, {arguments!r}, 'ran', 'ask'), file=open('told', 'a', 1))\n"


def add(tabq, *lines, label="Tidy up"):
    return tabq.add("".join(lines) + "say('Done.')", "--label", label)


def told(tabq):
    return (tabq.cwd / "told").read_text().splitlines()


def texts(tabq, state):
    return [
        item["text"] for item in tabq.json("ls")["items"] if item["state"] == state and not item["outcome"]
    ]


def until_idle(tabq):
    tabq.until(lambda ls: all(item["state"] == "parked" for item in ls["items"]))


@pytest.fixture
def work(tabq):
    return lambda *options: tabq.start("work", "--in-place", "--follow", *options, *CLAUDE)


def test_it_shows_all_of_a_command_and_answers_in_each_way(tabq, open_popup, work):
    long = "echo <b>a</b>" + " long" * 12_000 + "\n\n\nrm -r x \x1b[2J"
    add(tabq, ask(long), ask("make a"), ask("make b"), ask(COLOUR, "AskUserQuestion"))
    work()
    popup = open_popup()
    shown = popup.shows(question="#1 asks for permission · Tidy up")
    assert shown["question_text"] == "Bash: " + long.replace("\x1b", r"\x1b")
    assert shown["question_fate"].startswith("Scroll to read all of it. It is denied at ")
    assert "rm -r" not in shown["reason"] and not shown["fix"]
    popup.click("Allow")

    assert popup.shows(question_text="Bash: make a")["question_fate"].startswith("It is denied at ")
    popup.offers("Deny")
    popup.press("alt+x")

    popup.shows(question_text="Bash: make b")
    popup.offers("Deny with reply")
    popup.press("x", "alt+q", "o", "k", "Return")
    assert popup.until(lambda shown: "press Allow" in shown["question_refusal"])["reply"] == "ok"
    popup.type(", but use ninja")
    popup.press("alt+Return")

    shown = popup.shows(question_text="Which colour?", choices=["Red", "<b>Blue"], reply="", text="x")
    assert "Allow" not in [*shown["buttons"], *shown["blocked"]]
    popup.offers("Reply")
    popup.press("alt+q", "shift+Tab", "space")
    popup.shows(reply="Red")
    popup.click_at(popup.shown["choice_places"][1])
    popup.shows(reply="<b>Blue")
    popup.click("Reply")

    popup.shows(question="", error="")
    popup.press("y")
    popup.shows(text="xy")
    until_idle(tabq)
    allowed, denied, words, colour = told(tabq)
    assert (allowed, colour) == ("ran", '{"Which colour?": "<b>Blue"}')
    assert "declined" in denied and "ok, but use ninja" in words


def test_a_key_never_answers_a_question_that_was_not_seen(tabq, open_popup, work):
    id = add(tabq, ask("ls"), ask("rm -r x"), ask("rm -r y"))
    work()
    popup = open_popup()
    popup.offers("Allow")
    popup.process.send_signal(signal.SIGSTOP)
    os.waitpid(popup.process.pid, os.WUNTRACED)
    tabq.run("answer", id, "deny")
    [second] = tabq.until(lambda ls: "rm -r x" in str(ls["questions"]))["questions"]
    popup.press("alt+y", "x")
    popup.process.send_signal(signal.SIGCONT)
    popup.shows(text="x", question_text="Bash: rm -r x")
    assert tabq.json("ls")["questions"] == [second]
    for command in ("ls", "rm -r x"):
        at_first = next(each for each in popup.earlier if each.get("question_text") == f"Bash: {command}")
        assert {"Allow", "Deny", "Deny with reply"} <= set(at_first["blocked"])

    popup.offers("Allow")
    popup.press("alt+y", "alt+y", "y")
    popup.shows(text="xy", question_text="Bash: rm -r y")
    assert told(tabq)[1:] == ["ran"]


def test_each_question_keeps_its_own_reply_even_after_it_ends(tabq, open_popup, work, work_agent):
    gates = {command: work_agent.gate() for command in ("one", "two", "three")}
    ids = [add(tabq, f"os.system({gate.wait!r})\n", ask(command)) for command, gate in gates.items()]
    work("-j", 3)
    for gate in gates.values():
        gate.reached()
    popup = open_popup()
    popup.press("a")
    gates["one"].release()
    popup.shows(question_text="Bash: one")
    popup.press("b", "alt+q", "1")
    gates["two"].release()
    popup.shows(question_place="1 of 2")
    gates["three"].release()
    popup.shows(question_place="1 of 3", question_text="Bash: one", reply="1", text="ab")
    popup.press("alt+Left", "3")
    popup.shows(question_text="Bash: three", reply="3")
    popup.click("←")
    popup.shows(question_text="Bash: two", reply="")
    popup.press("2")
    popup.shows(reply="2")

    for id in ids:
        tabq.run("cancel", id)
    until_idle(tabq)
    popup.offers("Park the reply")
    popup.press("2", "Return")
    assert "was not sent" in popup.shows(question_text="Bash: two", reply="22")["question_fate"]
    popup.click("Park the reply")
    popup.shows(reply="1")
    popup.click("Discard")
    popup.shows(reply="3", question_place="")
    popup.press("Escape", "c")
    popup.shows(reply="3", text="abc")
    popup.press("ctrl+q")
    assert popup.process.wait() == 0
    assert texts(tabq, "parked") == ["22", "abc", "3"]


def test_a_button_that_a_question_moves_under_the_pointer_is_blocked(tabq, desktop, open_popup, work):
    popup = open_popup()
    place = popup.offers("Pause")
    id = add(tabq, ask("ls"))
    work()
    popup.until(lambda shown: shown["question"] and shown["buttons"].get("Pause", place) != place)
    desktop.xdotool("mousemove", *place)
    tabq.run("answer", id, "deny")
    popup.until(lambda shown: not shown["question"] and "Pause" in shown["blocked"])


def test_a_dialog_can_only_be_set_aside(tabq, open_popup, agent):
    id = tabq.add("Tidy up")
    program, profile = agent.install(tabq.home)
    command = tabq.start("work", "--in-place", "--driver", "terminal", "--profile", profile, "--", program)
    agent.connect()
    agent.set(replies=["working"])
    agent.send("say", "idle")
    agent.until_prompts(1)
    agent.call("open", "dialog")
    popup = open_popup()
    shown = popup.shows(question="#1 waits at a dialog · Tidy up", reply=None)
    assert "never types into a dialog" in shown["question_fate"] and "1. Yes" in shown["question_text"]
    assert not {"Allow", "Reply", "Deny with reply"} & {*shown["buttons"], *shown["blocked"]}
    popup.click("Set aside")
    assert command.wait(30) == 1
    assert why_set_aside(tabq, id)[0] == "blocked"


def test_on_stop_appears_for_a_question_and_leaves_the_keyboard(tabq, open_popup, work):
    work()
    popup, other = open_popup("--on-stop"), open_popup("-t", "other")
    add(tabq, ask("ls"), "hang()\n")
    popup.offers("Allow")
    other.press("a")
    other.shows(text="a", active=True)
    popup.click("Allow")
    popup.shows(question="")
    popup.press("Escape")
    popup.shows(visible=False)


def test_enter_and_esc_belong_to_an_input_method_while_it_composes(tabq, open_popup, work):
    add(tabq, ask("ls"))
    work()
    popup = open_popup()
    popup.offers("Deny with reply")
    compose, confirm = "F11", "F12"
    popup.press(compose, "Escape", confirm, compose, "alt+Return", "ctrl+Return", "Escape", confirm)
    popup.shows(text="日日")
    popup.press("alt+q", compose, confirm, compose, "Return", "Escape", confirm)
    popup.shows(text="日日", reply="日日")
    assert len(tabq.json("ls")["questions"]) == 1
    popup.press("Return")
    until_idle(tabq)
    assert "日日" in told(tabq)[0]
