"""Views and loans: memoryviews of shared memory. Each keeps its block pinned and mapped while it lives."""

from __future__ import annotations

import contextlib
import ctypes
import weakref
from typing import Any

from . import _structs
from ._errors import Closed
from ._handle import Closing, Handle
from ._native import OwnedPointer, call, size

# One type for every size, as ctypes would take longer to make a type than the library takes to peek.
_Block: Any = ctypes.c_ubyte * (2**31 - 1)


def _expose(pinned: OwnedPointer, address: int | None, length: int) -> memoryview:
    # An empty item may have no address, but a memoryview needs one.
    block = _Block.from_address(address or pinned.address)
    block.pinned = pinned
    return memoryview(block).cast("B")[:length]


def _release(data: memoryview) -> None:
    # This fails while something, such as a numpy array, uses the buffer. The block then stays pinned.
    with contextlib.suppress(BufferError):
        data.release()


class View:
    """What peek() and pop_view() return. With no item it is false, and `id` and `data` are None.

    `with` gives `data`, a read-only memoryview of shared memory, and releases it at the end. The bytes stay
    valid while any slice of `data` lives, even if the item is removed or the tab is closed.
    """

    __slots__ = ("data", "id")

    def __init__(self, pinned: OwnedPointer | None) -> None:
        self.id: int | None = None
        self.data: memoryview | None = None
        if pinned is not None:
            found = _structs.View.from_address(pinned.address)
            self.id = found.id
            self.data = _expose(pinned, found.data, found.data_size).toreadonly()

    def release(self) -> None:
        if self.data is not None:
            _release(self.data)

    def __bool__(self) -> bool:
        return self.id is not None

    def __enter__(self) -> memoryview | None:
        return self.data

    def __exit__(self, *error: object) -> None:
        self.release()


class Loan(Closing):
    """A block of shared memory to fill in place, through `data`. Closing it unpublished frees the block."""

    def __init__(self, handle: Handle, length: int) -> None:
        borrowed = OwnedPointer.from_call("borrow", handle._tab, size(length, "size"))
        self._handle = handle
        self._borrowed: OwnedPointer | None = borrowed
        self._open(borrowed)

    def _open(self, borrowed: OwnedPointer) -> None:
        found = _structs.Loan.from_address(borrowed.address)
        self.data = _expose(borrowed, found.data, found.data_size)
        self._block = weakref.ref(self.data.obj)

    def publish(self) -> int:
        """Queues the whole block, closes the loan and returns the item's id. A failure leaves it open.

        A published item never changes, so the block is copied if a slice of `data` is still alive.
        """
        borrowed, self._borrowed = self._borrowed, None
        if borrowed is None:
            raise Closed("this loan is closed")
        found = _structs.Loan.from_address(borrowed.address)
        try:
            _release(self.data)
            if self._block() is None:
                return call("publish", self._handle._tab, borrowed.pointer)
            return call("push", self._handle._tab, ctypes.c_char_p(found.data), size(found.data_size, "size"))
        except Exception:
            self._borrowed = borrowed
            self._open(borrowed)
            raise

    def close(self) -> None:
        self._borrowed = None
        _release(self.data)
