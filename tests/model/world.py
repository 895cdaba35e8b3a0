"""What a person has asked of a tab and what its agent has done, kept apart from what the tab says."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timezone
from random import Random

import tabq

from support.clock import Clock

BUILT_IN = {
    "countdown": "0s",
    "spacing": "0s",
    "prefix": "",
    "fallback": "",
    "fallback_limit": "3",
    "hold_on_question": "false",
    "max_turns": "off",
    "on_limit": "wait",
}


class BrokenPromise(AssertionError):
    pass


def promise(kept: object, words: str) -> None:
    if not kept:
        raise BrokenPromise(words)


@dataclass
class Order:
    """One item as it was asked for. A merged item has the terms of all its parts."""

    text: str
    parked: bool = False
    due: datetime | None = None
    key: str | None = None
    conditions: set[str] = field(default_factory=set)
    checks: set[str] = field(default_factory=set)
    after: set[int] = field(default_factory=set)
    flags: set[str] = field(default_factory=set)  # fresh, as_file, raw, compact and fallback.
    repairs: int = 0
    parts: set[int] = field(default_factory=set)
    hurried: bool = False  # It may pass other items and the countdown.
    passes_pause: bool = False

    # What has happened in its present attempt.
    typed: bool = False
    condition_held: bool | None = None
    finished: bool = False  # The agent has ended a turn on it well.
    finished_by_user: bool = False
    check_passed: bool = False
    repairs_used: int = 0
    skipped: bool = False
    stops: int = 0

    def start_afresh(self) -> None:
        self.typed = self.finished = self.finished_by_user = self.check_passed = False
        self.condition_held = None
        self.repairs_used = 0


@dataclass
class Agent:
    """The tab's owner, and the terminal that it drives."""

    tab: tabq.Tab
    runs_commands: bool
    shell: bool
    booted: bool = False
    doing: str | None = None  # "sent" until the item's turn starts, then "item"; or "user" for another turn.
    item: int = 0
    screen: str = "empty"
    dialog: bool = False
    cleared: bool = False  # Its clear command was the last thing that it did.
    bad_turn: bool = False
    asked: bool = False
    entered_ms: int = 0
    rested_ms: int = 0
    key_ms: int = 0


class World:
    def __init__(self, name: str, clock: Clock) -> None:
        self.name = name
        self.clock = clock
        self.tab = tabq.open(name, spin="never")
        self.agent: Agent | None = None
        self.log: list[str] = []

        self.orders: dict[int, Order] = {}
        self.line: list[int] = []  # The waiting items whose order is promised.
        self.moves = 0
        self.removals: list[tuple[dict[int, Order], list[int], int]] = []  # With `line` and `moves` before.
        self.ended: dict[int, str] = {}
        self.paused = False
        self.pauses = 0
        self.editing = False
        self.own: dict[str, str] = {}
        self.configured: dict[str, str] = {}
        self.stop_at: datetime | None = None
        self.turns = 0
        self.fallbacks = 0
        self.repeats: dict[int, tuple[str, int, int]] = {}  # The text, the period and the next time, in ms.
        self.shown: list[tuple[tabq.Action, object]] = []
        self.texts = 0
        self.look()

    def look(self) -> None:
        listing = self.tab.listing()
        self.status = listing.status
        self.items = {item.id: item for item in listing.items}

    def say(self, words: str) -> None:
        self.log.append(words)

    def now(self) -> datetime:
        return datetime.fromtimestamp(self.clock.utc_ms / 1000, timezone.utc)

    def setting(self, name: str) -> str:
        return {**BUILT_IN, **self.configured, **self.own}[name]

    def new_text(self) -> str:
        self.texts += 1
        return f"prompt {self.texts}"

    def note_pause(self) -> None:
        self.paused = True
        self.pauses += 1
        for order in self.orders.values():
            order.passes_pause = False
            if not order.typed and not self.status.current:
                order.condition_held = None

    def place(self, id: int, position: int) -> None:
        self.moves += 1
        self.line = [other for other in self.line if other != id]
        self.line.insert(position, id)

    def may_go(self, order: Order) -> bool:
        met = all(self.ended.get(id) == "ok" or id in order.parts for id in order.after)
        return met and not order.parked and (order.due is None or order.due <= self.now())

    def close(self) -> None:
        if self.agent:
            self.agent.tab.close()
        self.tab.close()


Step = Callable[[World, Random], None]
STEPS: dict[str, tuple[Step, list[float]]] = {}


def step(weight: float, always: bool = False) -> Callable[[Step], Step]:
    """Makes a function one of the things that can happen. It must do nothing where it does not apply.

    Each seed takes one of several weights for it, and may leave it out unless `always`. That reaches states
    which an even mix seldom does.
    """

    def register(function: Step) -> Step:
        STEPS[function.__name__] = (
            function,
            [weight, 2 * weight] if always else [0, 0, weight, weight, 3 * weight],
        )
        return function

    return register
