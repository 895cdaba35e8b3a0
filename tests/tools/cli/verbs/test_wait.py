"""`tabq wait ID` under `tabq run`."""

import subprocess


def test_it_ends_with_that_item_and_knows_one_that_ended_earlier(tabq, agent):
    one, two = tabq.add("one"), tabq.add("two")
    waiting = tabq.start("wait", one)
    assert "item 1 unfinished" in tabq.run("wait", one, "--timeout", "1ms", status=3).stderr
    agent.finish(one, "done")
    assert waiting.wait(10) == 0
    tabq.run("wait", one)
    tabq.run("wait", two, "--timeout", "1ms", status=3)


def test_it_fails_for_an_item_that_stops_or_is_skipped_and_for_what_waits_for_that(tabq, agent):
    bad = tabq.add("bad")
    behind = tabq.add("behind", "--after", tabq.add("waits", "--after", bad))
    waiting = [tabq.start("wait", id) for id in (bad, behind)]
    agent.finish(bad, "error")
    assert waiting[0].wait(10) == 1
    tabq.run("wait", behind, "--timeout", "1ms", status=3)
    tabq.run("skip")
    assert waiting[1].wait(10) == 1
    assert "logged as error" in tabq.run("wait", bad, status=1).stderr


def test_a_dropped_item_is_no_failure(tabq, agent):
    tabq.run("wait", tabq.add("unwanted", "--if", "false"))


def test_a_part_of_a_merge_ends_with_the_whole(tabq):
    one, two = tabq.add("true"), tabq.add("true")
    tabq.run("merge", one, two)
    tabq.run("wait", two, "--timeout", "1ms", status=3)
    tabq.start("run", "--", "bash", "--norc")
    tabq.run("wait", two)


def test_a_parked_item_is_waited_for_until_it_is_removed(tabq):
    id = tabq.add("later", "--park")
    tabq.run("wait", id, "--timeout", "1ms", status=3)
    waiting = tabq.start("wait", id, stderr=subprocess.PIPE)
    tabq.run("rm", id)
    assert b"was removed" in waiting.communicate(timeout=10)[1]
    assert waiting.returncode == 1
    tabq.run("wait", 99, status=1)
    tabq.run("wait", "last", status=2)
