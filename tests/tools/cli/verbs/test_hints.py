"""A hint, or a verb that names its item, acts on what was shown and on nothing else."""

import re
import subprocess

import pytest


def stop_an_item(tabq, tab, *options):
    tabq.add("false", "--tab=" + tab, *options)
    tabq.start("run", "--tab=" + tab, "--", "bash", "--norc")
    return tabq.until_hold("stopped", "--tab=" + tab)


@pytest.mark.parametrize("tab", ["web", "it's $(touch x) `touch y` mine", "-t"])
def test_following_a_hint_acts_on_its_own_tab(tabq, tab):
    stop_an_item(tabq, "test")
    [hint] = re.findall(r"`(tabq skip.*?)`", stop_an_item(tabq, tab)["fix"])
    subprocess.run(["sh", "-c", hint], env=tabq.env, cwd=tabq.cwd, check=True)
    assert (tabq.texts("--tab=" + tab), tabq.texts()) == ([], ["false"])
    assert list(tabq.cwd.iterdir()) == []


@pytest.mark.parametrize("verb", ["retry", "skip"])
def test_a_verb_given_twice_does_not_act_on_the_next_failure(tabq, verb):
    action = next(each for each in stop_an_item(tabq, "test")["actions"] if each["verb"] == verb)
    tabq.add("false # the next")
    named = [verb, "-t", action["tab"], action["item"], "--if-revision", action["revision"]]
    tabq.run(*named)
    again = tabq.until_hold("stopped")
    tabq.run(*named, status=4)
    assert tabq.json("ls")["items"] == again["items"]


def test_a_failed_check_shows_its_end_as_lines_and_the_way_to_the_rest(tabq):
    tabq.add("true", "--check", "seq -f 'test %g passed' 199; echo 'test 200 FAILED'; exit 1")
    tabq.start("run", "--", "bash", "--norc")
    assert "test 200 FAILED (exit status 1)" in tabq.until_hold("stopped")["reason"]
    shown = tabq.run("why").stdout
    assert "    test 199 passed\n    test 200 FAILED\n" in shown
    assert "test 1 passed" not in shown
    assert "\\n" not in shown
    assert "`tabq why -t test --full`" in shown
    assert tabq.run("why", "--full").stdout.count(" passed\n") == 199
