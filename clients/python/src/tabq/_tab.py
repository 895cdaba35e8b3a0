from __future__ import annotations

from collections.abc import Iterator

from ._editing import Editing
from ._giving import Giving
from ._owning import Owning
from ._reading import Reading
from ._records import Item
from ._taking import Taking


class Tab(Giving, Taking, Reading, Editing, Owning):
    """A handle on one tab, from tabq.open(). Any thread may use it at any time.

    A change that returned survives the death of any process. Only sync() makes it survive power loss.
    After a fork the child's copy is a new client, with none of the parent's claims, views or ownership.
    """

    def __enter__(self) -> Tab:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __iter__(self) -> Iterator[Item]:
        """The items as they are now. It removes none: consume() does."""
        return iter(self.items())

    def __len__(self) -> int:
        return self.status().items

    def __bool__(self) -> bool:
        return True
