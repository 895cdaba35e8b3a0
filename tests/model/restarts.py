"""The end of the owner, of the broker, and of the machine."""

from __future__ import annotations

import os
from pathlib import Path
from random import Random

import tabq

from model.agent import count_turn, expect_stop
from model.person import set_own
from model.world import World, promise, step
from support.process import kill_and_wait


def kept(w: World) -> object:
    """What no restart may change, besides the items and the pause, which every step checks."""
    settings = {each.name: each.value for each in w.tab.settings()}
    return settings, w.tab.repeats(), [(turn.id, turn.outcome) for turn in w.tab.history()]


def delete_segments() -> None:
    for entry in Path(os.environ["TABQ_RUNTIME_DIR"]).iterdir():
        entry.unlink()


def expect_cut_off(w: World) -> None:
    w.agent = None
    if w.status.current and not w.status.outcome:
        expect_stop(w, w.status.current, "exited")


@step(1)
def end_the_owner(w: World, rng: Random) -> None:
    if w.agent:
        w.say("the owner ends")
        if w.agent.doing == "item":
            count_turn(w)
        if rng.random() < 0.5:
            w.agent.tab.disown()
        w.agent.tab.close()
        expect_cut_off(w)


@step(0.25)
def restart_the_broker(w: World, rng: Random) -> None:
    before, killed = kept(w), rng.random() < 0.5
    w.say("the broker is " + ("killed" if killed else "stopped"))
    kill_and_wait(tabq.start_broker().pid) if killed else tabq.stop_broker()
    w.tab.sync()
    promise(kept(w) == before, "the broker's restart has changed the tab")


@step(0.5)
def reboot(w: World, rng: Random) -> None:
    w.say("sync, and reboot")
    before = kept(w)
    w.tab.sync()
    if w.agent:
        w.agent.tab.sync()
    kill_and_wait(tabq.start_broker().pid)
    delete_segments()
    # A real reboot ends these handles silently. Closing them starts a broker, which may find the owner alive.
    w.close()
    tabq.stop_broker()
    delete_segments()
    w.tab = tabq.open(w.name, spin="never")
    w.editing = False
    promise(kept(w) == before, "the reboot has changed the tab")
    if w.agent and w.agent.doing == "item":
        # The journal does not say whether a turn that was cut off had started, so it may count or not.
        set_own(w, "max_turns", w.own.get("max_turns", "default"))
    expect_cut_off(w)
