"""rm and clear say what they did, and undo takes it back."""

import pytest

from support.commands import reboot


def items(tabq):
    return [{**item, "revision": None} for item in tabq.json("ls")["items"]]


@pytest.fixture
def before(tabq):
    """Five items with a variety of positions and options."""
    tabq.add("plain")
    tabq.add("checked", "--check", "make", "--repair", "2", "--if", "true", "--key", "k")
    tabq.add("二\nlater", "--at", "2040-01-01T00:00:00Z", "--after", "1")
    tabq.add("parked", "--park", "--front")
    tabq.add("moved", "--label", "a label")
    tabq.run("mv", 5, 3)
    return items(tabq)


@pytest.mark.parametrize("restart", [None, "broker", "reboot"])
@pytest.mark.parametrize(("verb", "count"), [(["clear"], 5), (["rm", 5], 1), (["rm", 1, 3, 4], 3)])
def test_undo_brings_back_ids_places_and_terms(tabq, before, verb, count, restart):
    removal = tabq.run(*verb)
    assert removal.stdout == f"{count}\n"
    assert "`tabq undo -t test`" in removal.stderr
    if restart == "broker":
        tabq.run("broker", "stop")
    if restart == "reboot":
        reboot(tabq)
    assert tabq.run("undo").stdout == f"{count}\n"
    assert items(tabq) == before
    reboot(tabq)
    assert items(tabq) == before
    assert "no removal to undo" in tabq.run("undo", status=1).stderr


def test_each_undo_goes_further_back_and_leaves_later_items_alone(tabq, before):
    tabq.run("rm", 1)
    tabq.run("clear")
    assert tabq.run("clear").stdout == "0\n"
    tabq.add("new")
    assert [tabq.run("undo").stdout for _ in range(2)] == ["4\n", "1\n"]
    assert items(tabq)[:-1] == before


def test_an_item_whose_place_or_key_has_been_taken_still_comes_back(tabq, before):
    tabq.run("rm", 2, 5)
    tabq.add("rival", "--key", "k")
    tabq.run("mv", 6, 3)
    tabq.run("undo")
    found = {item["id"]: item for item in items(tabq)}
    assert list(found) == [4, 1, 6, 5, 2, 3]
    assert (found[2]["state"], "key" in found[2]["attributes"]) == ("parked", False)
    tabq.run("doctor")


def test_a_stopped_item_comes_back_parked(tabq):
    tabq.add("false")
    tabq.start("run", "--", "bash", "--norc")
    tabq.until_hold("stopped")
    tabq.run("rm", 1)
    tabq.run("undo")
    assert [item["state"] for item in items(tabq)] == ["parked"]


@pytest.mark.parametrize(("megabytes", "kept"), [(2, True), (9, False)])
def test_a_large_removal_is_kept_until_a_reboot_and_a_larger_one_says_that_it_is_not(tabq, megabytes, kept):
    tabq.add("small")
    tabq.run("rm", 1)
    for _ in range(megabytes):
        tabq.add("x" * 1_000_000)
    assert ("more than undo can keep" in tabq.run("clear").stderr) != kept
    assert tabq.json("why")["undoable"] == (megabytes if kept else 0)
    reboot(tabq)
    tabq.run("undo", status=1)
