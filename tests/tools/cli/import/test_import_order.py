"""import --chain and --phases, and several dependencies through export and import."""

import json

import pytest

from support.outcomes import all_ok, drained

PLAN = """# The plan

- [ ] first

## Setup
- [ ] a
- [ ] b

## Done already
- [x] old

## Empty

## Build
- [ ] c
### Details
- [ ] d
- [ ] e

## Build
- [ ] f
"""


def waits(tabq, *options):
    return {item["text"]: item["attributes"].get("after") for item in tabq.json("ls", *options)["items"]}


def lines(*items):
    return "".join(json.dumps(item) + "\n" for item in items)


def test_each_heading_with_open_items_waits_for_the_one_before(tabq, import_file):
    tabq.add("older")
    import_file("plan.md", PLAN, "--phases")
    wanted = {"older": None, "first": None, "a": "2", "b": "2", "c": "3-4", "d": "5", "e": "5", "f": "6-7"}
    assert waits(tabq) == wanted


@pytest.mark.parametrize("flags", [["--chain"], ["--chain", "--phases"]])
def test_in_a_chain_each_item_waits_for_the_one_before(tabq, import_file, flags):
    import_file("plan.md", PLAN, *flags)
    assert list(waits(tabq).values()) == [None, *"123456"]


@pytest.mark.parametrize(
    ("name", "content", "options", "wanted"),
    [
        (
            "a.md",
            "# T\n## Phase 1\n### Task 1\nx\n### Task 2\ny\n## Phase 2\n### Task 3\nz\n",
            [],
            [None, None, "1-2"],
        ),
        ("a.md", "# T\n## Task 1\nx\n## Task 2\ny\n## Task 3\nz\n", [], [None, "1", "2"]),
        ("a.md", "## One\nx\n## Two\ny\n", ["--split", "headings"], [None, "1"]),
        ("a.md", "Backend:\n- [ ] a\n- [ ] b\n\nFrontend:\n- [ ] c\n", [], [None, None, "1-2"]),
        ("a.txt", "Today:\nfix a\nfix b\n\nLater:\nfix c\n", [], [None, None, "1-2"]),
        ("a.md", "## One\n- [x] a\n## Two\n- [ ] b\n- [ ] c\n", [], [None, None]),
    ],
    ids=["task sections", "only task sections", "sections", "labels", "plain text", "one phase left"],
)
def test_what_counts_as_a_phase(tabq, import_file, name, content, options, wanted):
    import_file(name, content, "--phases", *options)
    assert list(waits(tabq).values()) == wanted


@pytest.mark.parametrize(
    ("name", "content"), [("a.md", "- [ ] a\n- [ ] b\n"), ("a.txt", "a\nb\n"), ("a.jsonl", lines("a", "b"))]
)
def test_phases_are_refused_without_headings(tabq, import_file, name, content):
    assert "--phases needs headings" in import_file(name, content, "--phases", status=2).stderr
    assert tabq.json("status") == []


def test_a_dry_run_shows_the_order(tabq, import_file):
    assert "--after numbers 2-3 here" in import_file("plan.md", PLAN, "--phases", "--dry-run").stdout
    items = json.loads(import_file("plan.md", PLAN, "--phases", "--dry-run", "--json").stdout)["items"]
    assert "waits_for" not in items[0]
    assert items[3]["waits_for"] == [{"first": 2, "last": 3}]
    assert tabq.json("status") == []


def test_the_order_goes_with_front_park_and_after(tabq, import_file):
    older = tabq.add("older")
    import_file("a.txt", "a\nb\n", "--chain", "--front", "--park", "--after", older)
    assert list(waits(tabq).items()) == [("a", "1"), ("b", "1\n2"), ("older", None)]
    assert [item["state"] for item in tabq.json("ls")["items"]] == ["parked", "parked", "queued"]


def test_a_chain_holds_though_its_after_is_met_already(tabq, import_file, agent):
    older = tabq.add("older")
    agent.finish(older, "done")
    tabq.run("wait")
    tabq.run("pause")
    import_file("a.txt", "a\nb\n", "--chain", "--after", older)
    assert ["after_met" in item["attributes"] for item in tabq.json("ls")["items"]] == [True, False]


def test_a_second_import_with_keys_links_only_the_new_items(tabq, import_file):
    a, b, c = ({"text": text, "key": text} for text in "abc")
    import_file("a.jsonl", lines(a, c), "--chain")
    assert import_file("a.jsonl", lines(a, b, c, "d"), "--chain").stdout.split() == ["1", "3", "2", "4"]
    assert waits(tabq) == {"a": None, "c": "1", "b": "1", "d": "2"}


@pytest.mark.parametrize(
    ("items", "options", "said"),
    [
        ([{"text": "a", "after": "z"}, {"text": "b", "id": "z"}], ["--chain"], "waits for itself"),
        ([{"text": "a", "id": 1}, {"text": "b", "id": 2, "after": "1-2"}], [], "waits for itself"),
        ([{"text": "a", "id": 1}, {"text": "b", "after": "1-3"}], [], "has the id 2"),
        ([{"text": "a", "id": 1}, {"text": "b", "after": [1, "web:1"]}], [], '"web:1"'),
    ],
)
def test_an_order_that_cannot_hold_adds_nothing(tabq, import_file, items, options, said):
    assert said in import_file("a.jsonl", lines(*items), *options, status=2).stderr
    assert tabq.json("status") == []


def test_large_phases_are_one_change_with_short_attributes(tabq, import_file):
    tabq.run("rm", tabq.add("makes the tab"))
    revision = tabq.json("ls")["revision"]
    plan = "".join(f"## {name}\n" + "".join(f"- [ ] {name} {i}\n" for i in range(1000)) for name in "AB")
    import_file("plan.md", plan, "--phases")
    assert tabq.json("ls")["revision"] == revision + 1
    assert set(waits(tabq).values()) == {None, "2-1001"}
    tabq.run("import", "-t", "copy", "-", input=tabq.run("export", "--format", "jsonl").stdout.encode())
    assert set(waits(tabq, "-t", "copy").values()) == {None, "1-1000"}


def test_export_keeps_what_is_still_awaited_under_the_new_ids(tabq, import_file, agent):
    theirs = tabq.add("theirs", "-t", "a, b: c")
    import_file("plan.md", "## A\n- done\n- x\n- y\n- z\n## B\n- last\n", "--phases")
    tabq.until_working(1)
    tabq.run("pause")
    agent.finish(1, "done")
    tabq.add("both", "--after", 3, "--after", f"A, B: C:{theirs}")
    tabq.run("merge", 2, 3)
    tabq.run("mv", 4, 1)
    exported = tabq.run("export", "--format", "jsonl").stdout
    tabq.run("import", "-t", "copy", "-", input=exported.encode())
    assert waits(tabq, "-t", "copy") == {"z": None, "x\n\ny": None, "last": "1-2", "both": "a, b: c:1\n2"}


def test_the_runner_keeps_the_phases_in_order(tabq, import_file):
    tabq.run("set", "spacing", "0")
    import_file("plan.md", "## A\n- echo a\n- echo b\n## B\n- echo c\n", "--phases")
    tabq.run("mv", 3, 1)
    tabq.start("run", "--", "bash", "--norc")
    assert drained(tabq) == all_ok("echo a", "echo b", "echo c")
