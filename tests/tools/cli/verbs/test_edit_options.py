"""`tabq edit` on an item's options, and --after given more than once."""

import pytest


def attributes(tabq, id, *options):
    return tabq.json("show", id, *options)["attributes"]


def test_options_change_with_no_editor_and_the_rest_stay(tabq):
    id = tabq.add("text", "--park", "--check", "make", "--fresh", "--meta", "a=1", "--meta", "b=2")
    tabq.run(
        "edit", id, "--repair", 2, "--if", "true", "--meta", "a=3", "--in", "1h", env={"EDITOR": "false"}
    )
    item = tabq.json("show", id)
    assert (item["text"], item["state"]) == ("text", "parked")
    assert item["due_at"]
    wanted = {"check": "make", "repair": "2", "if": "true", "fresh": "", "meta.a": "3", "meta.b": "2"}
    assert item["attributes"] == wanted


def test_text_and_options_are_one_change(tabq):
    id = tabq.add("old", "--in", "1h", "--check", "make", "--repair", 1, "--meta", "a=1", "--meta", "b=2")
    revision = tabq.json("ls")["revision"]
    tabq.run("edit", id, "new", "--label", "L", "--unset", "check", "--unset", "at", "--unset", "meta.a")
    item = tabq.json("show", id)
    assert (item["text"], item["due_at"], item["attributes"]) == ("new", None, {"label": "L", "meta.b": "2"})
    assert tabq.json("ls")["revision"] == revision + 1


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--unset", "check", "--repair", "1"], "--repair needs --check"),
        (["--unset", "key"], 'cannot unset "key"'),
        (["--check", ""], "--unset check"),
        (["--at", "1:00", "--in", "1h"], "not both"),
        (["--after", "99"], "no item 99"),
        (["--after", "1"], "wait for itself"),
        (["--after", "4", "--after", "3"], "wait for itself"),
        (["--after", "other:1"], "wait for itself"),
    ],
)
def test_a_bad_option_changes_nothing(tabq, options, said):
    tabq.add("one", "--check", "make")
    tabq.add("two", "--after", 1)
    tabq.add("three", "--after", 2)
    tabq.add("free")
    tabq.add("theirs", "-t", "other", "--after", "test:2-3")
    before = tabq.json("show", 1)
    assert said in tabq.run("edit", 1, "new text", *options, status=2).stderr
    assert tabq.json("show", 1) == before


def test_an_active_item_keeps_its_options(tabq, agent):
    id = tabq.add("runs")
    tabq.until_working(id)
    tabq.run("edit", id, "--check", "true", status=4)


def test_a_new_after_starts_the_wait_afresh(tabq, agent):
    done = tabq.add("done")
    agent.finish(done, "done")
    gone, parked = tabq.add("gone", "--park"), tabq.add("parked", "--park")
    id = tabq.add("waits", "--after", gone)
    tabq.run("rm", gone)
    assert "--unset after" in tabq.until(lambda ls: "never" in ls["reason"])["fix"]
    tabq.run("edit", id, "--after", done, "--after", parked)
    assert attributes(tabq, id) == {"after": f"{done}\n{parked}", "after_done": str(done)}
    tabq.run("edit", id, "--unset", "after")
    tabq.until_working(id)
    assert attributes(tabq, id) == {}


def test_every_view_names_each_item_that_is_awaited(tabq, agent, terminal):
    ids = [tabq.add(text, "--park") for text in "abc"]
    tabq.add("theirs", "-t", "a, b: c")
    id = tabq.add("all", "--after", "2-3", "--after", "A, B: C:1", "--after", "02-3")
    assert attributes(tabq, id) == {"after": "2-3\na, b: c:1"}
    assert "(after 2-3 a, b: c:1)" in tabq.run("ls").stdout
    terminal(tabq.argv("show", id)).expect("--after a, b: c:1")
    reason = tabq.until_hold("scheduled")["reason"]
    assert reason.endswith(
        f"for 2-3, a, b: c:1 to end ok, which cannot happen while item {ids[1]} is parked."
    )
    assert "2-3, a, b: c:1" in tabq.run("now", id, status=4).stderr
    tabq.run("rm", id)
    tabq.run("undo")
    assert attributes(tabq, id) == {"after": "2-3\na, b: c:1"}


def test_a_merge_leaves_out_of_a_range_the_part_that_comes_first(tabq):
    for text in "abc":
        tabq.add(text)
    tabq.add("d", "--after", "1-3")
    tabq.add("e", "--after", 4, "--after", 1)
    assert "only after item 2" in tabq.run("merge", 4, 2, status=2).stderr
    assert "only after item 3" in tabq.run("merge", 3, 5, status=2).stderr
    tabq.run("merge", 2, 4)
    assert attributes(tabq, 2) == {"after": "1\n3", "merged": "4"}
