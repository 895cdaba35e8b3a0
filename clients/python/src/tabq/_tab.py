"""Tab, which joins the groups of methods into one class."""

from __future__ import annotations

from collections.abc import Iterator

from ._edit import EditMethods
from ._owner import OwnerMethods
from ._pop import PopMethods
from ._push import PushMethods
from ._read import ReadMethods
from ._records import Item


class Tab(PushMethods, PopMethods, ReadMethods, EditMethods, OwnerMethods):
    """A handle on one tab, from tabq.open(). Any thread may use it at any time.

    A change that returned survives the death of any process. Only sync() makes it survive power loss.
    After a fork the child's copy is a new client, with none of the parent's claims, views or ownership.
    """

    def __enter__(self) -> Tab:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __iter__(self) -> Iterator[Item]:
        """Iterates over a copy of the items. To pop each, use consume()."""
        return iter(self.items())

    def __len__(self) -> int:
        return self.status().items

    def __bool__(self) -> bool:
        return True
