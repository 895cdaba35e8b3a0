"""What a tab tells: copies, which change nothing if you change them.

States, outcomes, holds and the like are the names that the CLI shows. Later releases add names and fields.
"""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime


class _Text:
    __slots__ = ()
    data: bytes

    @property
    def text(self) -> str:
        """The data as UTF-8, with U+FFFD for any bytes that are not."""
        return self.data.decode(errors="replace")


@dataclass
class Item(_Text):
    id: int
    data: bytes
    state: str  # "queued", "parked", "active" or "stopped".
    outcome: str | None  # Of a stopped item.
    revision: int  # The tab's revision when this item last changed.
    attempts: int  # How often it was handed out and came back unfinished.
    urgent: bool  # Marked by now().
    added_at: datetime  # To the second.
    due_at: datetime | None
    attributes: dict[str, str]


@dataclass
class Turn(_Text):
    """A finished turn."""

    id: int
    data: bytes
    outcome: str
    started_at: datetime
    ended_at: datetime
    detail: str  # The agent's last words, or what went wrong. Untrusted text.
    attributes: dict[str, str]


@dataclass
class Timings:
    """The tab's settings over its owner's defaults."""

    countdown: float
    spacing: float
    boot_grace: float
    confirm_timeout: float
    settle: float
    guard_expiry: float


@dataclass
class Action:
    """Something that a person can do, on what they were shown. Pass it to act().

    The verbs are "retry", "skip", "go-on" (lifts only a bad turn or a question), "resume" (only the pause),
    "pause", "now", "park", "unpark", "remove" and "undo". A front end does "start" and "attach" itself.
    """

    verb: str
    tab: str | None = None
    item: int | None = None
    revision: int | None = None  # Of the item, the pause or the removal.


@dataclass
class Status:
    """A tab at one moment. Every client computes the same one."""

    tab: str
    revision: int  # Rises with each change to items, pause or settings.
    changes: int  # Pass it to wait_change().
    paused: bool

    hold: str | None  # None when nothing would hold an item back.
    hold_since: datetime | None
    hold_age: float
    reason: str  # The hold as a sentence. Safe to print, as are `fix` and `notice`.
    fix: str
    notice: str  # Why tabq itself paused the tab.
    deadline: datetime | None  # The end of the running countdown.
    recheck: float | None  # How soon the hold may change through time alone.
    needs_person: bool  # Neither time nor the agent will end the hold.

    items: int  # In any state.
    parked: int
    bytes: int
    current: int | None  # The id of the item in a turn or stopped.
    outcome: str | None  # Set when `current` is stopped.
    detail: str  # The stopped item's detail. Untrusted text.
    started: bool  # The turn of `current` was seen to start.
    checking: bool  # That turn ended ok, and the owner is to run its check and settle() it.
    follow_up_at: datetime | None  # When the stopped item goes on by itself.

    owner_pid: int | None
    agent: str
    signal: str | None
    screen: str
    timings: Timings

    severity: str  # "idle", "ready", "busy", "waiting" or "attention".
    ends_at: datetime | None  # When time alone ends the hold.
    excerpt: str  # The last lines of `detail`, safe to print. Empty if `reason` has it all.
    undoable: int  # How many items undo() would bring back.
    actions: list[Action]  # The ways out, the usual one first. Then "pause" or "resume", and then "undo".


@dataclass
class Listing:
    status: Status
    items: list[Item]


@dataclass
class Next:
    item: Item | None  # Now active. Sync before you type `text`.
    text: str  # What to type: the item behind the tab's prefix, or the step's own text.
    step: str  # "prompt", "clear", "repair" or "resume": an item may take several.
    begins: bool  # No step of this attempt came before.
    hold: str | None  # With no item: why, or None when there is none to send.
    recheck: float | None  # Call again after this long, or at the tab's next change.
    candidate: int | None  # The id of the first eligible item.


@dataclass
class Setting:
    name: str
    value: str
    is_default: bool
    help: str


@dataclass
class Repeat:
    id: int
    period: float
    text: str
    compact: bool
    next_at: datetime


@dataclass
class Dependent:
    """A queued item that waits for another."""

    id: int
    after: str  # "ID" or "TAB:ID".
    failure: str  # Why that can never be met, or "".


@dataclass
class BrokerInfo:
    pid: int
    version: str
    state_dir: str
    runtime_dir: str
    tabs: int
