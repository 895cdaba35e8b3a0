"""Two checkouts of one name never share a tab by accident, even when a verb names it."""

import pytest


@pytest.fixture
def checkouts(tabq, tmp_path):
    del tabq.env["TABQ_TAB"]
    both = tmp_path / "a" / "web", tmp_path / "b" / "web"
    for checkout in both:
        (checkout / ".git").mkdir(parents=True)
        (checkout / "src").mkdir()
    return both


def run_shell(tabq, cwd):
    tabq.start("run", "-t", "web", "--", "bash", "--norc", cwd=cwd)
    tabq.until(lambda ls: ls["owner_pid"] and ls["hold"] is None, "-t", "web")


def test_an_agent_in_a_named_tab_gets_only_its_own_checkout_s_items(tabq, checkouts):
    ours, theirs = checkouts
    run_shell(tabq, ours / "src")
    assert "no agent runs" in tabq.run("add", "touch theirs", cwd=theirs).stderr
    tabq.run("add", "touch ours", cwd=ours)
    tabq.run("wait", cwd=ours)
    assert [path.name for path in (ours / "src").iterdir()] == ["ours"]


def test_a_checkout_does_not_take_a_tab_whose_agent_runs_elsewhere(tabq, checkouts):
    run_shell(tabq, tabq.cwd)
    tabq.run("add", "-t", "web", "true", cwd=checkouts[0])
    tabq.run("add", "true", cwd=checkouts[0])
    assert tabq.json("ls", cwd=checkouts[0])["tab"].startswith("web-")


def test_items_that_were_added_by_name_stay_with_their_checkout(tabq, checkouts):
    ours, theirs = checkouts
    tabq.run("add", "-t", "WEB", "ours", cwd=ours)
    tabq.run("add", "theirs", cwd=theirs)
    for checkout, text in zip(checkouts, ["ours", "theirs"]):
        assert [item["text"] for item in tabq.json("ls", cwd=checkout)["items"]] == [text]


def test_run_refuses_the_tab_of_another_checkout_until_that_has_moved_here(tabq, checkouts, tmp_path):
    ours, theirs = checkouts
    tabq.run("add", "touch ran", cwd=theirs)
    refusal = tabq.run("run", "-t", "web", "--", "true", cwd=ours, status=4).stderr
    assert f"belongs to the checkout {theirs}" in refusal

    moved = theirs.parent.rename(tmp_path / "c") / "web"
    run_shell(tabq, moved)
    tabq.run("wait", cwd=moved)
    assert (moved / "ran").exists()


def test_a_tab_that_was_filled_from_outside_goes_to_the_first_checkout_of_its_name(tabq, checkouts):
    tabq.add("from home", "-t", "web")
    assert tabq.json("ls", cwd=checkouts[1])["item_count"] == 1
