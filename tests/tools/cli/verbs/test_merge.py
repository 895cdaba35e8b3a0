"""A merge keeps every option that restricts how or when one of its parts is sent."""

import pytest


def only_item(tabq):
    [item] = tabq.json("ls")["items"]
    return item


def test_the_result_is_parked_and_due_as_its_strictest_part(tabq):
    tabq.add("a", "--at", "2040-01-01T00:00:00Z")
    tabq.add("b", "--park")
    tabq.add("c", "--at", "2041-01-01T00:00:00Z")
    tabq.run("merge", 1, 2, 3)
    item = only_item(tabq)
    assert (item["state"], item["due_at"]) == ("parked", "2041-01-01T00:00:00.000Z")
    assert item["text"] == "a\n\nb\n\nc"


def test_the_result_has_the_check_the_fewest_repairs_and_the_dependency(tabq):
    tabq.add("elsewhere", "-t", "other")
    tabq.add("a")
    tabq.add("b", "--check", "make test", "--repair", "3", "--after", "other:1", "--meta", "pr=7")
    tabq.add("c", "--check", "make test", "--repair", "1", "--as-file")
    tabq.run("merge", 1, 2, 3)
    attributes = only_item(tabq)["attributes"]
    wanted = {"check": "make test", "repair": "1", "after": "other:1", "meta.pr": "7", "as_file": ""}
    assert {name: attributes.get(name) for name in wanted} == wanted


def test_a_part_that_waits_for_an_earlier_part_does_not_wait_for_itself(tabq):
    tabq.add("a")
    tabq.add("b", "--after", "1")
    tabq.run("merge", 1, 2)
    assert only_item(tabq)["attributes"] == {"merged": "2"}


def test_an_item_sent_now_takes_no_other_past_the_pause(tabq):
    tabq.add("a")
    tabq.add("b")
    tabq.run("pause")
    tabq.run("now", 1)
    tabq.run("merge", 1, 2)
    assert not only_item(tabq)["urgent"]


@pytest.mark.parametrize(
    ("first", "second", "named"),
    [
        (["a"], ["b", "--if", "true"], "--if"),
        (["a", "--if", "true"], ["b"], "--if"),
        (["a", "--check", "true"], ["b", "--check", "false"], "--check"),
        (["a", "--after", "other:1"], ["b", "--after", "other:2"], "--after"),
        (["a"], ["b", "--fresh"], "--fresh"),
        (["!ls", "--raw"], ["rm what you find"], "--raw"),
        (["/clear"], ["b"], "slash command"),
    ],
)
def test_terms_that_no_one_item_can_have_are_refused(tabq, first, second, named):
    for text in "xy":
        tabq.add(text, "-t", "other")
    tabq.add(*first)
    tabq.add(*second)
    before = tabq.json("ls")["items"]
    assert named in tabq.run("merge", 1, 2, status=2).stderr
    assert tabq.json("ls")["items"] == before


@pytest.mark.parametrize("ids", [(2, 1), (1, 3)])
def test_a_merge_that_would_break_the_order_of_a_chain_is_refused(tabq, ids):
    tabq.add("a")
    tabq.add("b", "--after", "1")
    tabq.add("c", "--after", "2")
    assert "only after item 1" in tabq.run("merge", *ids, status=2).stderr
