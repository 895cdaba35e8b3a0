"""The methods that take the first queued item that is due. They ignore the pause and every other hold."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Callable

from . import _decode, _native
from ._convert import slices
from ._handle import Handle
from ._native import OwnedPointer, call, each, failure, fetch, int64, size
from ._records import Item
from ._views import View

_Take = Callable[[object, int, object], int]
_MAX_REUSED_BYTES = 64 << 10


class _Buffer(OwnedPointer):
    """A tabq_item that the library overwrites, so that taking an item is one foreign call."""

    __slots__ = ("data", "found")

    def __init__(self) -> None:
        super().__init__()
        self.found: Any = None
        self.data: Any = None


# The idle buffers. A call removes one while it runs, so no two threads or signal handlers share one.
_buffers: list[_Buffer] = []


class PopMethods(Handle):
    def pop(self, timeout: float | None = 0) -> Item | None:
        """Removes an item, or returns None at the timeout. If this process then dies, the item is lost."""
        return self._take(_native.pop, timeout)

    def claim(self, timeout: float | None = 0) -> Item | None:
        """Makes an item active until ack() or release(). If this handle ends first, it is queued again."""
        return self._take(_native.claim, timeout)

    def ack(self, id: int) -> bool:
        """Removes an item that this handle claimed. Returns False if it is gone already."""
        return bool(call("ack", self._tab, int64(id)))

    def release(self, id: int) -> None:
        """Queues again an item that this handle claimed, or got from next() and has not begun to type."""
        call("release", self._tab, int64(id))

    def pop_batch(self, most: int, timeout: float | None = 0) -> list[Item]:
        """Removes up to `most` items, and never more than 1,024. Waits only for the first."""
        for wait_ms in slices(timeout if most else 0):
            if items := fetch(each(_decode.item), "pop_batch", self._tab, size(most, "count"), wait_ms):
                return items
        return []

    def consume(self, timeout: float | None = None) -> Iterator[Item]:
        """Pops items one by one, until none has come for `timeout`."""
        while (item := self.pop(timeout)) is not None:
            yield item

    def peek(self, timeout: float | None = 0) -> View:
        """Returns a view of an item, and leaves it queued. A handle can have 64 views and loans at once."""
        return self._view(_native.peek, timeout)

    def pop_view(self, timeout: float | None = 0) -> View:
        """Removes an item without copying it."""
        return self._view(_native.pop_view, timeout)

    def _take(self, take: _Take, timeout: float | None) -> Item | None:
        try:
            buffer = _buffers.pop()
        except IndexError:
            buffer = _Buffer()
        result = take(self._tab, 0, buffer.place)
        if result != 1 and not self._wait(result, take, timeout, buffer):
            _buffers.append(buffer)
            return None
        if buffer.found is None:
            buffer.found, buffer.data = _decode.item_parts(buffer.address)
        item = _decode.item_from(buffer.found, buffer.data)
        if len(item.data) <= _MAX_REUSED_BYTES:
            _buffers.append(buffer)
        return item

    def _view(self, take: _Take, timeout: float | None) -> View:
        pinned = OwnedPointer()
        result = take(self._tab, 0, pinned.place)
        return View(pinned if result == 1 or self._wait(result, take, timeout, pinned) else None)

    def _wait(self, result: int, take: _Take, timeout: float | None, into: OwnedPointer) -> bool:
        """Retries until the timeout if the first try's `result` was 0. Returns whether it got an item."""
        if result == 0 and timeout != 0:
            result = next(filter(None, (take(self._tab, ms, into.place) for ms in slices(timeout))), 0)
        if result < 0:
            raise failure(result)
        return result == 1
