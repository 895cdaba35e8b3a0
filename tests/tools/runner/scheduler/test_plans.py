"""What is typed and when: prefix, --fresh, --as-file, schedules, repeats, fallbacks, questions and brakes."""

import os
import re
import stat
from pathlib import Path

from support.agent_control import with_message
from support.commands import reboot
from support.outcomes import all_ok, drained, stopped


def texts(listing):
    return [item["text"] for item in listing["items"]]


def test_the_prefix_goes_before_prompts_and_the_clear_before_a_fresh_one(tabq, agent, start):
    tabq.run("set", "prefix", "Keep the API.")
    tabq.add("one")
    tabq.add("two", "--fresh")
    tabq.add("/compact")
    start()
    assert drained(tabq) == all_ok("one", "two", "/compact")
    assert agent.until_prompts(4) == ["Keep the API.\n\none", "/clear", "Keep the API.\n\ntwo", "/compact"]


def test_fresh_stops_where_the_profile_has_no_clear_command(tabq):
    tabq.add("touch ran", "--fresh")
    tabq.start("run", "--", "bash", "--norc")
    assert stopped(tabq) == "error"
    assert "no clear command" in tabq.run("why").stdout
    assert not (tabq.cwd / "ran").exists()


def test_as_file_types_one_line_and_the_private_file_outlives_the_turn(tabq, agent, start):
    def send(text):
        count = len(agent.prompts)
        tabq.add(text, "--as-file")
        assert drained(tabq)[-1] == (text, "ok")
        return Path(
            re.fullmatch(r"Read the file (.+) and do what it says\.", agent.until_prompts(count + 1)[-1])[1]
        )

    start()
    text = "\tindented\n" * 5000 + "end"
    old, kept = send("old"), send("x" + text)
    assert kept.read_text() == "x" + text
    assert [stat.S_IMODE(path.stat().st_mode) for path in (kept, kept.parent)] == [0o600, 0o700]
    os.utime(old, (0, old.stat().st_mtime - 15 * 86_400))
    send("new")
    assert (old.exists(), kept.exists()) == (False, True)


def test_the_file_of_an_unfinished_item_stays_however_old(tabq, start):
    tabq.add("waits for a monthly limit", "--as-file")
    start(replies=["working", "limit"])
    assert stopped(tabq) == "limit"
    [file] = (tabq.state_dir / "prompts").iterdir()
    os.utime(file, (0, file.stat().st_mtime - 20 * 86_400))

    def another_runner_sweeps():
        tabq.run("run", "-t", "other", "--profile", "generic", "--", "true")
        return not file.exists()

    assert not another_runner_sweeps()
    tabq.run("skip")
    assert another_runner_sweeps()


def test_a_file_that_cannot_be_written_stops_the_item(tabq, agent, start):
    (tabq.state_dir / "prompts").touch()
    tabq.add("text", "--as-file")
    start()
    assert stopped(tabq) == "error"
    assert "cannot write" in tabq.run("why").stdout
    assert agent.received() == ""


def test_a_compact_that_is_due_three_times_is_sent_once_and_not_again_without_a_turn(
    tabq, agent, start, clock
):
    tabq.run("every", "2h", "--compact")
    start(replies=["working"])
    tabq.add("one")
    tabq.add("long")
    agent.until_prompts(1)
    agent.say("done")
    tabq.until(lambda ls: texts(ls) == ["long"] and ls["started"])
    for _ in range(3):
        clock.advance(7200)
        assert tabq.texts() == ["long", "/compact"]
    agent.call("say", "done", replies=["working", "done"])
    assert drained(tabq) == all_ok("one", "long", "/compact")
    clock.advance(7200)
    assert tabq.texts() == []
    assert agent.until_prompts(3) == ["one", "long", "/compact"]


def test_the_fallback_follows_the_countdown_and_stops_at_its_limit_until_other_work_comes(
    tabq, agent, start, clock
):
    tabq.run("set", "canned.2", "keep going")
    tabq.run("set", "countdown", "12s")
    tabq.run("set", "fallback", "2")
    start()
    for turns in (1, 2, 3):
        tabq.until_hold("countdown")
        assert len(tabq.json("log")) == turns - 1
        clock.advance(12)
        agent.until_prompts(turns)
    tabq.until(lambda ls: not ls["items"] and ls["hold"] is None)
    tabq.run("set", "countdown", "0")
    tabq.add("real")
    assert agent.until_prompts(7) == ["keep going"] * 3 + ["real"] + ["keep going"] * 3
    tabq.until(lambda ls: not ls["items"])
    assert len(tabq.json("log")) == 7


def test_the_users_answer_to_a_question_goes_before_the_next_item(tabq, agent, start, inbox):
    tabq.run("set", "hold_on_question", "true")
    tabq.add("first")
    tabq.add("second")
    user = start(replies=["working", with_message("done", "Shall I delete the old one?")])
    assert inbox.event() == "question"
    agent.set(replies=["working", with_message("done", "Kept.")])
    user.type("no\r")
    assert drained(tabq) == all_ok("first", "second")
    assert agent.until_prompts(3) == ["first", "no", "second"]
    assert inbox.event() == "drained"


def test_max_turns_pauses_and_a_resume_allows_as_many_again(tabq, start, inbox):
    tabq.run("set", "max_turns", "2")
    for text in "abcde":
        tabq.add(text)
    start()
    for left in (["c", "d", "e"], ["e"]):
        note = inbox.next()
        assert note["event"] == "paused"
        assert "max_turns" in note["message"]
        assert tabq.texts() == left
        tabq.run("resume")
    assert inbox.event() == "drained"


def test_stop_at_lets_the_turn_end_and_then_holds(tabq, agent, start, inbox, clock):
    tabq.run("set", "notify_after", "off")
    tabq.run("set", "stop_at", "09:00")
    tabq.add("running")
    tabq.add("left")
    start(replies=["working"])
    tabq.until(lambda ls: ls["started"])
    clock.advance(3600)
    assert "stop_at" in inbox.next()["message"]
    agent.call("say", "done", replies=["working", "done"])
    assert texts(tabq.until_hold("paused")) == ["left"]
    tabq.run("resume")
    assert drained(tabq) == all_ok("running", "left")


def test_schedules_repeats_and_settings_survive_a_reboot(tabq, agent, start, clock):
    tabq.run("set", "prefix", "Goal.")
    tabq.run("every", "3h", "repeated")
    tabq.add("at night", "--at", "23:30")
    tabq.add("soon", "--in", "1h", "--check", "touch checked")
    reboot(tabq, start().process)

    start()
    tabq.add("passes them")
    tabq.until(lambda ls: texts(ls) == ["at night", "soon"])
    clock.advance(3600)
    tabq.until(lambda ls: texts(ls) == ["at night"])
    assert (tabq.cwd / "checked").exists()
    clock.advance(15 * 3600)
    sent = ["passes them", "soon", "at night", "repeated"]
    assert agent.until_prompts(4) == [f"Goal.\n\n{text}" for text in sent]
    assert drained(tabq) == all_ok(*sent)
