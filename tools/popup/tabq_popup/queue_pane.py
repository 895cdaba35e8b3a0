"""The list, and the buttons for its selected items."""

from __future__ import annotations

from PyQt6.QtCore import pyqtSignal
from PyQt6.QtWidgets import QVBoxLayout, QWidget

from .item_view import ItemView
from .session import Session
from .widgets import button, row


class QueuePane(QWidget):
    edit_asked = pyqtSignal(object)
    """With the item's id."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._tab = session.tab
        self.view = ItemView(session)
        self._now = button("Send now", "Alt+N", self._send_now)
        self._edit = button("Edit", "Alt+E", self._ask_to_edit)
        self._park = button("Park", "Alt+K", self._toggle_park)
        self._merge = button("Merge", "Alt+M", lambda: session.change(lambda: self._tab.merge(self._ids())))
        self._up = button("↑", "Alt+Up", lambda: self._move(max(min(self.view.chosen(), default=0) - 1, 0)))
        self._down = button("↓", "Alt+Down", lambda: self._move(max(self.view.chosen(), default=0) + 2))
        self._remove = button("Remove", "Alt+Del", self._remove_chosen)
        self._up.setAccessibleName("Move up")
        self._down.setAccessibleName("Move down")

        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.view)
        layout.addLayout(
            row(self._now, self._edit, self._park, self._merge, self._up, self._down, None, self._remove)
        )
        self.view.dropped.connect(self._move)
        self.view.edit_asked.connect(self._ask_to_edit)
        self.view.removal_asked.connect(self._remove_chosen)
        self.view.selection.selectionChanged.connect(self._enable)
        self._enable()

    def _ids(self) -> list[int]:
        return [item.id for item in self.view.chosen().values()]

    def _all_parked(self) -> bool:
        return {item.state for item in self.view.chosen().values()} == {"parked"}

    def _enable(self) -> None:
        states = [item.state for item in self.view.chosen().values()]
        changeable = bool(states) and "active" not in states
        movable = changeable and "stopped" not in states
        self._now.setEnabled(not states or (movable and len(states) == 1))
        self._edit.setEnabled(changeable and len(states) == 1)
        self._merge.setEnabled(movable and len(states) > 1)
        self._remove.setEnabled(changeable)
        for each in (self._park, self._up, self._down):
            each.setEnabled(movable)
        self._park.setText("Unpark" if self._all_parked() else "Park")

    def _send_now(self) -> None:
        """With nothing selected, it is the first queued item on view."""
        first = (
            item.id for row in range(50) if (item := self.view.items.item(row)) and item.state == "queued"
        )
        if (id := next(iter(self._ids() or first), None)) is None:
            self._session.complained.emit("Select an item to send.")
        else:
            self._session.change(lambda: self._tab.now(id))

    def _ask_to_edit(self) -> None:
        if ids := self._ids():
            self.edit_asked.emit(ids[0])

    def _toggle_park(self) -> None:
        verb = self._tab.unpark if self._all_parked() else self._tab.park
        self._session.change(lambda: list(map(verb, self._ids())))

    def _remove_chosen(self) -> None:
        chosen = self.view.chosen()
        if chosen and self._session.change(lambda: self._tab.remove(self._ids())):
            self.view.go_to(min(chosen))

    def _move(self, before: int) -> None:
        """Gathers the selected items, in their order, just ahead of what is now row `before`."""
        chosen = self.view.chosen()

        def move() -> None:
            above = [item.id for row, item in chosen.items() if row < before]
            below = [item.id for row, item in chosen.items() if row >= before]
            end = min(before, self.view.items.rowCount())
            for step, id in enumerate(reversed(above)):
                self._tab.move(id, end - step)
            for step, id in enumerate(below):
                self._tab.move(id, end + 1 + step)

        self._session.change(move)
