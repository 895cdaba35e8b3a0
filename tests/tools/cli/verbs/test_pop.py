"""`pop` removes an item only once it has reached its reader."""

import os
import select
import subprocess

import pytest


def test_an_item_that_cannot_be_written_stays(tabq):
    id = tabq.add("job")
    with open("/dev/full", "wb") as full:
        assert tabq.start("pop", stdout=full).wait(30) == 1
    item = tabq.json("pop")
    assert (item["id"], item["text"], item["state"]) == (id, "job", "queued")
    assert tabq.texts() == []


def test_an_item_stays_if_its_reader_has_died(tabq):
    tabq.add("job")
    reader, writer = os.pipe()
    os.close(reader)
    popping = tabq.start("pop", stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert b"item 1 stays queued" in popping.communicate(timeout=30)[1]
    assert (popping.returncode, tabq.texts()) == (1, ["job"])


@pytest.mark.parametrize("victim", ["reader", "pop"])
def test_an_item_stays_if_either_end_dies_half_way(tabq, victim):
    text = "more than a pipe holds " * 20_000 + "end"
    tabq.add(text)
    popping = tabq.start("pop", stdout=subprocess.PIPE)
    assert select.select([popping.stdout], [], [], 30)[0]
    if victim == "pop":
        popping.kill()
    popping.stdout.close()
    assert popping.wait(30) != 0
    assert tabq.run("pop", "--wait", "10s").stdout == text


def test_a_reader_may_wait_for_the_exit_before_it_reads(tabq):
    tabq.add("job")
    popping = tabq.start("pop", stdout=subprocess.PIPE)
    assert popping.wait(30) == 0
    assert (popping.communicate()[0], tabq.texts()) == (b"job", [])
