"""--after. The other tab's agent is bash."""

import subprocess

import pytest

from support.commands import reboot
from support.outcomes import all_ok, drained

OTHER = ("-t", "Other: tab")


def start_other(tabq):
    return tabq.start("run", *OTHER, "--", "bash", "--norc")


def hopeless(tabq, *options):
    return tabq.until(lambda ls: ls["hold"] == "scheduled" and ls["needs_person"], *options)["reason"]


def test_an_item_goes_as_soon_as_its_dependency_in_the_same_tab_has_ended(tabq, start):
    build = tabq.add("build")
    test = tabq.add("test", "--after", build, "--front")
    tabq.add("ship", "--after", f"TEST:{test}", "--front")
    tabq.add("later")
    start()
    assert drained(tabq) == all_ok("build", "test", "ship", "later")


def test_one_agent_reviews_anothers_work_once_a_retry_has_mended_it(tabq, start):
    work = tabq.add("test -e mended", *OTHER)
    tabq.add("review", "--after", f"other: TAB:{work}")
    tabq.add("passes it")
    start()
    start_other(tabq)
    tabq.until_hold("stopped", *OTHER)
    waiting = tabq.until(lambda ls: len(ls["items"]) == 1 and ls["hold"] == "scheduled")
    assert not waiting["needs_person"]
    (tabq.cwd / "mended").touch()
    tabq.run("retry", *OTHER)
    assert drained(tabq) == all_ok("passes it", "review")


@pytest.mark.parametrize(
    ("way", "why"),
    [(["skip"], "logged as error"), (["rm", "1"], "was removed"), (["drop", "--force"], "there is no tab")],
    ids=["skipped", "removed", "dropped"],
)
def test_the_hold_says_when_a_dependency_can_never_be_met(tabq, agent, start, inbox, way, why):
    tabq.add("false", *OTHER)
    review = tabq.add("review", "--after", f"{OTHER[1]}:1")
    other = start_other(tabq)
    start()
    tabq.until_hold("stopped", *OTHER)
    other.terminate()
    other.wait(30)
    tabq.run(*way, *OTHER)
    assert why in hopeless(tabq)
    note = inbox.next()
    assert (note["event"], note["item"]) == ("stuck", review)
    assert agent.received() == ""


def test_a_chain_behind_a_dropped_item_is_hopeless_all_along(tabq, start):
    id = tabq.add("unwanted", "--if", "false")
    for _ in range(3):
        id = tabq.add("waits", "--after", id)
    start()
    listing = tabq.until(lambda ls: all("after_failed" in item["attributes"] for item in ls["items"]))
    first, *rest = (item["attributes"]["after_failed"] for item in listing["items"])
    assert "logged as dropped" in first
    assert rest == ["that item itself waits for what can never happen"] * 2


def test_a_met_dependency_outlasts_its_tab_and_a_reboot_and_an_open_one_is_still_watched(tabq, start):
    tabq.run("pause")
    tabq.add("met", "--after", f"{OTHER[1]}:{tabq.add('true', *OTHER)}")
    tabq.add("open", "--after", f"third:{tabq.add('true', '-t', 'third')}")
    user, other = start(), start_other(tabq)
    tabq.until(lambda ls: "after_met" in ls["items"][0]["attributes"])
    other.terminate()
    other.wait(30)
    tabq.run("drop", *OTHER)
    tabq.add("syncs the tab")
    reboot(tabq, user.process)

    tabq.run("resume")
    start()
    tabq.until(lambda ls: [item["text"] for item in ls["items"]] == ["open"])
    tabq.start("run", "-t", "third", "--", "bash", "--norc")
    assert drained(tabq) == all_ok("met", "syncs the tab", "open")


@pytest.mark.parametrize("runner", [False, True], ids=["no runner", "runner"])
@pytest.mark.parametrize("where", [(), OTHER], ids=["same tab", "other tab"])
def test_wait_fails_when_a_dependency_can_never_be_met(tabq, start, runner, where):
    work = tabq.add("work", "--park", *where)
    review = tabq.add("review", "--after", f"{OTHER[1]}:{work}" if where else work)
    if runner:
        start()
    tabq.run("wait", "--timeout", "1ms", status=3)
    waiting = tabq.start("wait", stderr=subprocess.PIPE)
    tabq.run("rm", work, *where)
    said = waiting.communicate(timeout=10)[1].decode()
    assert waiting.returncode == 1
    assert "was removed" in said
    assert f"`tabq rm -t test {review}`" in said


def test_undo_takes_a_failure_back_all_along_the_chain(tabq, start):
    work = tabq.add("true", *OTHER)
    review = tabq.add("review", "--after", f"{OTHER[1]}:{work}")
    tabq.add("ship", "--after", review)
    start()
    tabq.run("rm", work, *OTHER)
    tabq.until(lambda ls: all("after_failed" in item["attributes"] for item in ls["items"]))
    tabq.run("undo", *OTHER)
    tabq.until(lambda ls: not any("after_failed" in item["attributes"] for item in ls["items"]))
    start_other(tabq)
    assert drained(tabq) == all_ok("review", "ship")


def test_an_item_that_was_merged_into_another_ends_with_that_one(tabq, start):
    one, two = tabq.add("one"), tabq.add("two")
    tabq.add("review", "--after", two, "--front")
    tabq.run("merge", one, two)
    start()
    tabq.run("wait", "--timeout", "10s")
    assert drained(tabq) == all_ok("one\n\ntwo", "review")
    assert "after_met" in tabq.json("show", tabq.add("late", "--park", "--after", two))["attributes"]


def test_a_dependency_that_left_the_log_before_anyone_looked_is_met(tabq, start):
    tabq.run("set", "spacing", "0", *OTHER)
    first = tabq.add("true", *OTHER)
    tabq.add("review", "--after", f"{OTHER[1]}:{first}")
    # Large items that are dropped fill the log in few turns.
    for _ in range(33):
        tabq.add("x" * (1 << 20), "--if", "false", *OTHER)
    start_other(tabq)
    tabq.run("wait", *OTHER)
    tabq.run("show", first, *OTHER, status=1)
    start()
    tabq.run("wait", "--timeout", "10s")


def test_dropping_a_tab_settles_what_waits_for_it_though_no_runner_looks(tabq):
    done, undone = tabq.add("true", *OTHER), tabq.add("never", "--park", *OTHER)
    for id in (done, undone):
        tabq.add("waits", "--after", f"{OTHER[1]}:{id}")
    other = start_other(tabq)
    tabq.run("wait", *OTHER)
    other.terminate()
    other.wait(30)
    tabq.run("drop", "--force", *OTHER)
    assert [tabq.add("a stranger", *OTHER) for _ in range(2)] == [done, undone]
    assert "there is no tab" in tabq.run("wait", "--timeout", "1s", status=1).stderr
    assert "after_met" in tabq.json("ls")["items"][0]["attributes"]


def test_an_item_that_waits_for_a_parked_one_says_so_and_offers_to_unpark_it(tabq, start):
    build = tabq.add("build", "--park")
    tabq.add("ship", "--after", tabq.add("test", "--after", build))
    start()
    status = tabq.until_hold("scheduled")
    assert status["needs_person"]
    assert f"while item {build} is parked" in status["reason"]
    assert (status["actions"][0]["verb"], status["actions"][0]["item"]) == ("unpark", build)
    tabq.run("unpark", build)
    assert drained(tabq) == all_ok("build", "test", "ship")


def test_a_merge_never_leaves_an_item_waiting_for_a_part_of_itself(tabq, start):
    one, two = tabq.add("one"), tabq.add("two")
    three = tabq.add("three", "--after", two)
    tabq.run("merge", one, two)
    tabq.run("merge", three, one, status=2)
    tabq.run("merge", one, three)
    start()
    assert drained(tabq) == all_ok("one\n\ntwo\n\nthree")
