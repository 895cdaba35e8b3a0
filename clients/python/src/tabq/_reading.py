"""The verbs that only read a tab, or wait for it to change."""

from __future__ import annotations

import math
import sys
from collections.abc import Iterator

from . import _read, _structs
from ._convert import slices
from ._errors import Closed
from ._handle import Handle
from ._native import Owned, call, each, fetch, int64, size
from ._records import Item, Listing, Status, Turn


def patience(status: Status) -> float:
    """For how many seconds this status stays true unless the tab wakes its watchers."""
    # The clock can step, and an owner that dies while the broker is down wakes nobody.
    if status.recheck is not None:
        return min(status.recheck, 1)
    return 1 if status.owner_pid else math.inf


def differs(before: Status | None, after: Status) -> bool:
    def essence(status: Status) -> object:
        return status.changes, status.revision, status.hold, status.owner_pid

    return before is None or essence(before) != essence(after)


class Watch:
    """A descriptor that becomes readable when the tab changes, for select() and event loops.

    It counts as the tab's client until it is closed. A forked child must not use its parent's.
    """

    def __init__(self, handle: Handle) -> None:
        opened = Owned()
        call("open_watch", handle._tab, opened.place)
        self._opened: Owned | None = opened

    def fileno(self) -> int:
        opened = self._live()
        fd: int = _structs.Watch.from_address(opened.address).fd
        return fd

    def clear(self) -> None:
        """Call this, then read the tab: a change in between makes the descriptor readable again."""
        opened = self._live()
        call("clear_watch", opened.pointer)

    def close(self) -> None:
        self._opened = None

    def __enter__(self) -> Watch:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _live(self) -> Owned:
        if (opened := self._opened) is None:
            raise Closed("this watch is closed")
        return opened


class Reading(Handle):
    def status(self) -> Status:
        return fetch(_read.status, "get_status", self._tab)

    def item(self, id: int) -> Item:
        return fetch(_read.item, "get_item", self._tab, int64(id))

    def items(self, offset: int = 0, limit: int | None = None) -> list[Item]:
        """Active and stopped items first, then the rest in queue order."""
        return self.listing(offset, limit).items

    def listing(self, offset: int = 0, limit: int | None = None) -> Listing:
        """items() and status() at one moment."""
        items, status = Owned(), Owned()
        page = size(offset, "offset"), size(sys.maxsize if limit is None else limit, "limit")
        call("list_items", self._tab, *page, items.place, status.place)
        return Listing(_read.status(status.address), each(_read.item)(items.address))

    def history(self) -> list[Turn]:
        """The finished turns, oldest first."""
        return fetch(each(_read.turn), "list_history", self._tab)

    def wait_change(self, seen: int, timeout: float | None = None) -> bool:
        """Waits until Status.changes differs from `seen`. Returns False at the timeout."""
        return any(call("wait_change", self._tab, int64(seen), wait_ms) for wait_ms in slices(timeout))

    def changes(self) -> Iterator[Status]:
        """Yields the status now, and again whenever the tab or its hold has changed."""
        shown = None
        while True:
            status = self.status()
            if differs(shown, status):
                yield (shown := status)
            self.wait_change(status.changes, patience(status))

    def watch(self) -> Watch:
        """A hold that ends through time alone wakes no watch: look again after Status.recheck."""
        return Watch(self)
