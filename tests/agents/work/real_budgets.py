"""Budgets and usage limits, with the figures and the times that real agents report."""

import time
from datetime import datetime

import pytest

from agents import subscription
from agents.provider_errors import RESET_S
from agents.work.driven import BY_NAME, WORK_S, only, results


def add_plain(project, count):
    """Each is two requests, for which the mock counts 30 tokens in all."""
    return [project.add(f"WRITE<{n}.txt={n}>") for n in range(count)]


def assert_paused_by(project, setting, waiting):
    ls = project.json("ls")
    assert ls["paused"]
    assert [(item["id"], item["state"]) for item in ls["items"]] == [(id, "queued") for id in waiting]
    assert setting in project.run("why", status=None).stdout


@only("claude-claude", "codex-codex", "pi-pi")
def test_max_tokens_pauses_the_tab_once_the_turn_has_finished(project, checkout, driven):
    ids = add_plain(project, 3)
    project.run("set", "max_tokens", "40")
    project.run(*driven.work(), status=1, timeout=WORK_S)
    assert checkout.landed() == ids[:2]
    assert_paused_by(project, "max_tokens", ids[2:])


@only("claude-claude")
def test_max_cost_goes_by_the_agents_own_figure(project, checkout, driven):
    add_plain(project, 1)
    project.run(*driven.work(), timeout=WORK_S)
    cost = project.json("review")[0]["usage"]["cost_usd"]
    project.run("set", "max_cost", f"{cost * 1.5:.6f}")
    ids = [project.add(f"WRITE<{name}.txt=good>") for name in "abc"]
    project.run(*driven.work(), status=1, timeout=WORK_S)
    assert checkout.landed()[1:] == ids[:2]
    assert_paused_by(project, "max_cost", ids[2:])


@only("codex-codex")
def test_max_cost_is_refused_for_an_agent_that_reports_no_cost(project, checkout, driven, model_requests):
    add_plain(project, 1)
    project.run("set", "max_cost", "5")
    done = project.run(*driven.work(), status=None, timeout=WORK_S)
    assert done.returncode != 0
    assert "max_cost" in done.stderr
    assert model_requests() == []


@only("claude-terminal")
def test_max_cost_pauses_the_tab_once_an_item_has_shown_no_cost(project, checkout, driven):
    """Whether a cost is reported depends on the agent here, and not on the driver."""
    ids = add_plain(project, 2)
    project.run("set", "max_cost", "5")
    project.run(*driven.work(), status=1, timeout=WORK_S)
    assert_paused_by(project, "max_cost", ids[1:])


@pytest.fixture
def subscribed(project):
    """Claude Code passes on a reset time only with a subscription."""
    with subscription.serving(int(time.time()) + RESET_S) as model:
        subscription.log_in(project.home, model)
        yield


@only("claude-claude", "codex-codex")
def test_one_agents_limit_leaves_the_backlog_to_the_other(project, subscribed, checkout, driven):
    other = BY_NAME["codex-codex" if driven.agent == "claude" else "claude-claude"]
    held = project.add("QUOTA")
    project.start(*driven.work("-j", "2"))
    ls = project.until(
        lambda ls: any(each["activity"] == "limited" for each in ls["workers"]), timeout=WORK_S
    )
    until = next(each["until"] for each in ls["workers"] if each["item"] == held)
    assert abs(datetime.fromisoformat(until.replace("Z", "+00:00")).timestamp() - time.time() - RESET_S) < 180

    ids = add_plain(project, 3)
    project.start(*other.work())
    project.until(lambda ls: [item["id"] for item in ls["items"]] == [held], timeout=WORK_S)
    assert checkout.landed() == ids
    review = results(project)
    assert all(review[id]["model"].startswith(other.model) for id in ids)
