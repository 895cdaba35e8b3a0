"""Whenever a runner dies, no prompt is sent twice or lost, and an uncertain one waits for a person.

TABQ_CHAOS_RUNNER_KILLS and TABQ_CHAOS_SEED set the length and the seed of the random test.
"""

import contextlib
import os
import random
import time

import pytest

from tools.runner.night import DEATHS, Night

SEED = int(os.environ.get("TABQ_CHAOS_SEED", "1"))
KILLS = int(os.environ.get("TABQ_CHAOS_RUNNER_KILLS", "12"))
PASTE = "\x1b[200~"


@pytest.fixture
def night(tabq):
    with contextlib.closing(Night(tabq)) as night:
        night.fill(2)
        yield night


@pytest.fixture(params=DEATHS)
def death(request):
    return request.param


def first(items):
    return items[0]["text"], items[0]["state"], items[0]["outcome"]


def claim_with_a_stalled_disk(night):
    night.start()
    night.stall_disk()
    night.agent.say("idle")
    return night.tabq.until(lambda ls: ls["current"] or not ls["items"])


def test_nothing_is_typed_until_the_claim_is_on_disk(night):
    # The disk stalls after the last command that syncs, so only the runner's own sync can hold the prompt.
    claimed = claim_with_a_stalled_disk(night)
    # The claim ends when the runner gives up on its sync, or else with the turn.
    night.tabq.until(lambda ls: ls["items"][:1] != claimed["items"][:1] or not ls["items"])
    assert night.agent.received() == ""
    assert first(night.die("power cut")) == (night.added[0], "queued", None)
    night.finish()


def test_a_death_during_the_sync_of_the_claim(night, death):
    claim_with_a_stalled_disk(night)
    fate = ("queued", None) if death == "power cut" else ("stopped", "exited")
    assert first(night.die(death)) == (night.added[0], *fate)
    assert night.agent.reads == []
    night.finish()


@pytest.mark.parametrize(
    ("trap", "typed"),
    [
        pytest.param(PASTE, "", id="before the paste"),
        pytest.param("second half", PASTE + "<0> first half, ", id="mid-paste"),
        pytest.param("\r", PASTE + "<0> first half, second half \x1b[201~", id="after the echo"),
    ],
)
def test_a_death_while_typing_stops_the_item(night, death, trap, typed):
    night.start(trap=trap)
    night.agent.say("idle")
    night.until_trapped()
    night.agent.until_read(typed)
    assert first(night.die(death)) == (night.added[0], "stopped", "exited")
    assert "".join(night.agent.reads) == typed
    night.finish()


@pytest.mark.parametrize("replies", [[], ["working"]], ids=["after Enter", "mid-turn"])
def test_a_death_once_the_agent_has_the_prompt_stops_the_item(night, death, replies):
    night.start(replies=replies)
    night.agent.say("idle")
    night.agent.until_prompts(1)
    night.tabq.until(lambda ls: ls["started"] == bool(replies))
    assert first(night.die(death)) == (night.added[0], "stopped", "exited")
    night.finish()


def test_a_death_just_after_done_stops_the_item_only_if_its_end_is_lost(night, death):
    night.start(replies=["working"])
    night.agent.say("idle")
    night.tabq.until(lambda ls: ls["started"])
    night.stall_disk()
    night.agent.say("done")
    night.tabq.until(lambda ls: len(ls["items"]) == 1)
    items = night.die(death)
    if death == "power cut":
        assert first(items) == (night.added[0], "stopped", "exited")
    else:
        assert [item["text"] for item in items] == night.added[1:]
    night.finish()


@pytest.mark.timeout(120 + 10 * KILLS)
def test_deaths_at_random_moments(night):
    choices = random.Random(SEED)
    for kill in range(KILLS):
        death = choices.choice(DEATHS)
        print(f"seed {SEED}, kill {kill}: {death}")
        # One may be skipped, and each of the others brings three events.
        night.fill(3)
        night.take_over(choices.choice(["claude", "generic"]))
        night.agent.until_events(choices.randrange(6))
        if choices.random() < 0.5:
            night.stall_disk()
        # This picks the moment and waits for nothing. Steps last from microseconds to a tenth of a second.
        time.sleep(0.3 * choices.random() ** 4)
        night.die(death)
    night.finish()
