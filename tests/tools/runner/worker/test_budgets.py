"""max_cost and max_tokens. Each reply of the scripted agent is 116 tokens and 25 cents."""

import pytest

from support.work import ended

REPLY = "say('Done.')"


def queued(tabq):
    return sum(item["state"] == "queued" for item in tabq.json("ls")["items"])


@pytest.mark.parametrize(("setting", "value"), [("max_cost", "$0.75"), ("max_tokens", "300")])
def test_the_sum_outlives_a_restart_and_pauses_the_tab(tabq, repo, claude, setting, value):
    tabq.run("set", setting, value)
    for _ in range(2):
        tabq.add(REPLY)
    tabq.run("work", *claude)
    tabq.kill_broker()
    tabq.delete_segments()
    for _ in range(5):
        tabq.add(REPLY)
    assert f"{setting} of {value}" in tabq.run("work", *claude, status=1).stderr
    assert queued(tabq) == 4
    tabq.run("work", *claude, status=1)
    assert queued(tabq) == 4

    tabq.run("resume")
    tabq.run("work", *claude, status=1)
    assert queued(tabq) == 1


def test_a_running_turn_finishes_and_lands(tabq, repo, claude):
    tabq.run("set", "max_tokens", "100")
    id = tabq.add("tool('Bash', {'command': 'ls'}, permission='ask'); open('a', 'w'); " + REPLY)
    tabq.add(REPLY)
    work = tabq.start("work", *claude)
    tabq.until(lambda ls: ls["paused"] and ls["questions"])
    tabq.run("answer", id, "allow")
    assert work.wait(30) == 1
    assert (repo.landed(), queued(tabq)) == ([id], 1)
    assert ended(tabq, id)["usage"] == {"input_tokens": 222, "output_tokens": 10, "cost_usd": 0.5}


@pytest.mark.parametrize("setting", ["max_cost", "max_tokens"])
def test_a_driver_that_has_no_such_figure_is_refused(tabq, repo, setting):
    tabq.run("set", setting, "5")
    tabq.add("touch a")
    assert f"{setting} cannot be kept" in tabq.run("work", "--", "sh", status=2).stderr
    assert queued(tabq) == 1


def test_a_budget_that_is_set_later_pauses_such_a_driver(tabq, repo):
    tabq.start("work", "--follow", "--", "sh")
    tabq.until(lambda ls: ls["workers"])
    tabq.run("set", "max_cost", "5")
    tabq.add("touch a")
    tabq.until(
        lambda ls: "max_cost cannot be kept" in (ls["notice"] or "") and ls["items"][0]["state"] == "queued"
    )
    assert repo.landed() == []


def test_an_agent_that_leaves_its_cost_out_pauses_after_one_item(tabq, repo, claude):
    tabq.run("set", "max_cost", "5")
    first = tabq.add("say('Done.', total_cost_usd=None)")
    tabq.add(REPLY)
    assert "reports no cost" in tabq.run("work", *claude, status=1).stderr
    assert ended(tabq, first)["usage"]["cost_usd"] is None
    assert queued(tabq) == 1


def test_the_values_that_a_budget_takes(tabq):
    tabq.config.write_text("max_cost = 0.1\n")
    tabq.add("so that the tab exists")
    assert tabq.run("set", "max_cost").stdout == "0.1\n"
    for setting, typed, stored in (("max_cost", "$2.50", "2.5"), ("max_tokens", "1.5M", "1500000")):
        tabq.run("set", setting, typed)
        assert tabq.run("set", setting).stdout == stored + "\n"
        for bad in ("nan", "inf", "1,5", "five", "$"):
            tabq.run("set", setting, bad, status=2)
