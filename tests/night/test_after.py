"""--after. The other tab's agent is bash."""

import pytest

from night.commands import reboot
from runner.outcomes import all_ok, drained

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
