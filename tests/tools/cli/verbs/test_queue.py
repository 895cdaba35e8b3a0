"""The verbs that read and rearrange a queue with no agent."""

import json
import subprocess

from support.process import Lines


def fill(tabq, texts):
    return [tabq.add(text) for text in texts]


def test_mv_counts_from_one(tabq):
    a, _, c = fill(tabq, "abc")
    tabq.run("mv", c, 1)
    tabq.run("mv", a, 3)
    tabq.run("mv", a, 0, status=2)
    assert tabq.texts() == ["c", "b", "a"]


def test_rm_removes_all_or_none(tabq):
    a, _, c = fill(tabq, "abc")
    assert "99" in tabq.run("rm", a, 99, status=1).stderr
    assert tabq.texts() == ["a", "b", "c"]
    tabq.run("rm", a, c)
    assert tabq.texts() == ["b"]
    tabq.run("clear")
    assert tabq.texts() == []


def test_merge_joins_at_the_first_one_s_place(tabq):
    a, _, c = fill(tabq, "abc")
    assert tabq.run("merge", c, a).stdout == f"{c}\n"
    assert tabq.texts() == ["b", "c\n\na"]


def test_an_edit_conflicts_only_if_that_item_changed(tabq):
    id = tabq.add("a")
    revision = tabq.json("ls")["revision"]
    tabq.add("b")
    tabq.run("edit", id, "first", "edit", "--if-revision", revision)
    tabq.run("edit", id, "second", "--if-revision", revision, status=4)
    tabq.run("edit", id, "bad\x03", status=2)
    assert tabq.texts() == ["first edit", "b"]


def test_show_and_pop_give_the_exact_text(tabq):
    text = "one\n\t二 \u202e\\"
    a, b = fill(tabq, [text, "b"])
    assert tabq.run("show", a).stdout == text
    assert tabq.json("show", a)["text"] == text
    assert tabq.run("pop").stdout == text
    assert tabq.json("pop")["id"] == b
    assert tabq.run("pop", status=3).stdout == ""
    tabq.run("show", a, status=1)


def test_pop_passes_over_parked_items_and_ignores_the_pause(tabq):
    a, _ = fill(tabq, "ab")
    tabq.run("park", a)
    tabq.run("pause")
    assert tabq.run("pop").stdout == "b"
    tabq.run("pop", "--wait", "20ms", status=3)
    waiting = tabq.start("pop", "--wait", "1m", stdout=subprocess.PIPE)
    tabq.run("unpark", a)
    assert waiting.communicate()[0] == b"a"


def test_watch_waits_for_the_tab_and_prints_each_change(tabq):
    watch = tabq.start("watch", stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    assert "does not exist yet" in Lines(watch.stderr).next()
    assert tabq.json("status") == []
    lines = Lines(watch.stdout)
    tabq.add("a")
    while not json.loads(lines.next())["items"]:
        pass
    tabq.run("pause")
    assert json.loads(lines.next())["paused"]
    tabq.run("clear")
    assert json.loads(lines.next())["items"] == []


def test_wait_ends_when_only_parked_items_are_left(tabq):
    id = tabq.add("a")
    assert "timed out" in tabq.run("wait", "--timeout", "20ms", status=3).stderr
    waiting = tabq.start("wait")
    tabq.run("park", id)
    assert waiting.wait() == 0


def test_pause_and_resume_all(tabq):
    for name in "ab":
        tabq.add("x", "-t", name)
    tabq.run("pause", "--all")
    assert [tab["paused"] for tab in tabq.json("status")] == [True, True]
    tabq.run("resume", "-t", "b")
    assert [tab["paused"] for tab in tabq.json("status")] == [True, False]
    tabq.run("resume", "--all")
    assert [tab["paused"] for tab in tabq.json("status")] == [False, False]


def test_settings(tabq):
    assert "countdwon" in tabq.run("set", "countdwon", "1s", status=2).stderr
    assert "soon" in tabq.run("set", "countdown", "soon", status=2).stderr
    assert tabq.json("status") == []
    tabq.run("set", "countdown", "12s")
    assert {"countdown": "12s", "confirm_timeout": "10s"}.items() <= tabq.json("set").items()
    assert tabq.run("set", "countdown").stdout == "12s\n"
    tabq.run("set", "countdown", "default")
    assert tabq.json("set")["countdown"] == "0s"


def test_drop_needs_force_for_items(tabq):
    tabq.add("a")
    assert "--force" in tabq.run("drop", status=4).stderr
    tabq.run("drop", "--force")
    tabq.run("drop", status=1)
    tabq.run("broker", "stop")
    assert tabq.json("status") == []


def test_report_is_harmless_with_no_agent(tabq):
    for _ in ("no tab", "no owner"):
        done = tabq.run("report", "done")
        assert done.stdout + done.stderr == ""
        tabq.add("a")
    assert tabq.texts() == ["a", "a"]
