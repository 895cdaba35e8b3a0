"""A dependency on another tab's item that made a commit."""

import pytest

from support.work import Repository

SH = ("--", "sh")
WEB = ("-t", "web")


@pytest.fixture
def review(tabq, repo):
    """An item that waits for the first of two commits on `tabq/web`, of which the second changes its line."""
    made = tabq.add("echo 1 > a", *WEB)
    tabq.add("echo 2 > a", *WEB)
    id = tabq.add("cp a b", "--after", f"web:{made}")
    tabq.run("work", *WEB, *SH)
    return id


def is_met(tabq, id):
    return "after_met" in tabq.json("show", id)["attributes"]


def test_nothing_meets_it_before_the_commit_is_accepted(tabq, repo, review):
    assert "`tabq accept -t web`" in tabq.run("work", *SH, status=1).stderr
    tabq.run("work", "--in-place", *SH, status=1)
    tabq.run("wait", "--timeout", "1ms", status=3)
    tabq.add("makes drop look", "-t", "third")
    tabq.run("drop", "--force", "-t", "third")
    late = tabq.add("true", "--after", "web:1")
    assert not is_met(tabq, review)
    assert not is_met(tabq, late)
    tabq.run("accept", *WEB)
    tabq.run("work", *SH)
    assert repo.show("b") == "2"


@pytest.mark.parametrize("way", ["cherry-pick", "squash", "squash with a new message"])
def test_a_copy_of_the_commit_counts(tabq, repo, review, way):
    repo.commit({"mine": "1\n"})
    if way == "cherry-pick":
        repo.git("cherry-pick", "HEAD..tabq/web")
    else:
        repo.git("merge", "--squash", "tabq/web")
        repo.git("commit", *(["--no-edit"] if way == "squash" else ["--message", "The night's work"]))
    # The other tab's branch moves on meanwhile.
    tabq.add("true", *WEB)
    tabq.run("work", *WEB, *SH)
    tabq.run("work", *SH)
    assert repo.show("b") == "2"


def test_the_commit_must_reach_a_results_branch_that_no_longer_follows_head(tabq, repo, review):
    tabq.add("echo 1 > own")
    tabq.run("work", *SH, status=1)
    tabq.run("accept", *WEB)
    tabq.run("work", *SH, status=1)
    tabq.run("accept")
    tabq.run("work", *SH)
    assert repo.show("b") == "2"


@pytest.mark.parametrize(
    "command", [("work", "--follow", *SH), ("run", "--", "bash", "--norc")], ids=["work", "run"]
)
def test_a_waiting_tab_notices_when_head_gets_the_commit(tabq, repo, review, command):
    tabq.start(*command)
    tabq.until_hold("scheduled")
    repo.git("merge", "tabq/web")
    tabq.run("wait", review)


def test_dropping_the_other_tab_after_accepting_it_meets_the_dependency(tabq, repo, review):
    tabq.run("accept", *WEB)
    tabq.run("drop", *WEB)
    assert is_met(tabq, review)


def test_work_waits_for_the_workers_of_an_unrelated_repository_and_goes_on(tabq, repo, work_agent):
    elsewhere = Repository(tabq, tabq.home / "elsewhere")
    gate = work_agent.gate()
    made = tabq.add(f"{gate.wait}; echo 1 > a", *WEB)
    id = tabq.add("echo 1 > b", "--after", f"web:{made}")
    tabq.start("work", *WEB, *SH, cwd=elsewhere.root)
    gate.reached()
    work = tabq.start("work", *SH)
    tabq.until(lambda ls: ls["workers"])
    gate.release()
    assert work.wait(30) == 0
    assert repo.landed() == [id]
