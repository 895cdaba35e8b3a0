"""Help, bad usage, and which tab a verb means."""

import re
import subprocess

import pytest

VERBS = (
    "run add ls show log edit mv rm merge clear park unpark drop now pop pause resume retry skip "
    "status why watch wait report set inspect broker doctor every import export"
)


def test_every_verb_is_listed_and_has_an_example(tabq):
    listed = re.findall(r"^  (\w+) +[A-Z]", tabq.run("--help").stdout, re.M)
    assert set(listed) >= set(VERBS.split())
    for verb in listed:
        text = tabq.run(verb, "--help").stdout
        assert f"tabq {verb}" in text.split("Examples:")[1]
        assert tabq.run("help", verb).stdout == text
    assert not tabq.state_dir.exists()


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        ([], "give a verb"),
        (["frobnicate"], 'no verb "frobnicate"'),
        (["\x1b[2J"], r"\x1b[2J"),
        (["-t", "web", "ls"], "options follow the verb"),
        (["ls", "--jsno"], '"--jsno"'),
        (["ls", "extra"], '"extra"'),
        (["ls", "-t"], "--tab"),
        (["add", "--frnot", "x"], '"--frnot"'),
        (["add", "--key", "", "x"], "--key is empty"),
        (["add", "-f", "a", "b"], "not both"),
        (["add"], "use - to read standard input"),
        (["show"], "needs ID"),
        (["show", "3x"], '"3x" is not an item id'),
        (["rm", "-1"], '"-1" is not an item id'),
        (["show", "9" * 30], "is not an item id"),
        (["mv", "1", "top"], '"top" is not a position'),
        (["wait", "--timeout", "soon"], "soon"),
        (["report", "finished"], '"finished" is not a status'),
        (["broker", "restart"], '"restart"'),
        (["run"], "needs -- COMMAND"),
        (["inspect", "x.cast"], "--profile"),
        (["pause", "--all", "-t", "web"], "not both"),
    ],
)
def test_bad_usage_names_the_cause_and_touches_nothing(tabq, args, cause):
    done = tabq.run(*args, status=2)
    assert cause in done.stderr
    assert done.stdout == ""
    assert not tabq.state_dir.exists()


def test_bad_names_make_no_tab(tabq):
    for name in ["", "  ", "x" * 81, "a\nb", "a\x1b[2J", b"\xff"]:
        assert "\x1b" not in tabq.run("add", "-t", name, "x", status=2).stderr
    assert tabq.json("status") == []


def test_names_hold_anything_printable_and_ignore_case(tabq):
    names = ["My Web", "../up", "界" * 80]
    for name in names:
        tabq.add("x", "-t", name)
    tabq.add("y", "-t", "my wEB")
    assert tabq.texts("-t", "MY WEB") == ["x", "y"]
    assert sorted(tab["tab"] for tab in tabq.json("status")) == sorted(names)


def test_reading_makes_no_tab(tabq):
    for args in (["ls"], ["log"], ["why"], ["show", 1], ["set"], ["wait"], ["rm", 1], ["resume"]):
        assert '"test"' in tabq.run(*args, status=1).stderr
    tabq.run("pop", status=3)
    assert tabq.json("status") == []


def test_the_default_tab_is_the_checkout_s(tabq, tmp_path):
    del tabq.env["TABQ_TAB"]
    one, two = tmp_path / "a" / "web", tmp_path / "b" / "web"
    for checkout in (one, two):
        (checkout / "src").mkdir(parents=True)
        subprocess.run(["git", "init", "-q", checkout], check=True, env=tabq.env)
    tabq.run("add", "from the top", cwd=one)
    tabq.run("add", "from below", cwd=one / "src")
    tabq.run("add", "elsewhere", cwd=two)

    first, second = tabq.json("ls", cwd=one), tabq.json("ls", cwd=two)
    assert first["tab"] == "web"
    assert [item["text"] for item in first["items"]] == ["from the top", "from below"]
    assert [item["text"] for item in second["items"]] == ["elsewhere"]
    assert tabq.json("ls", cwd=two, env={"TABQ_TAB": "web"})["tab"] == "web"
