"""The list, and the buttons for its selected items."""

from __future__ import annotations

from collections.abc import Callable

import tabq
from PyQt6.QtCore import pyqtSignal
from PyQt6.QtWidgets import QWidget

from .button import ActionButton, Button
from .item_view import ItemView
from .tab_access import TabAccess
from .widgets import column, row
from .workers import SetAside


class QueuePane(QWidget):
    edit_requested = pyqtSignal(object)
    """Emitted with the id of the item to edit."""

    def __init__(self, access: TabAccess) -> None:
        super().__init__()
        self._access = access
        self._tab = access.tab
        self.view = ItemView(access)
        self._now = Button("Send now", "Alt+N", self._send_now)
        self._edit = Button("Edit", "Alt+E", self._ask_to_edit)
        self._park = Button("Park", "Alt+K", self._toggle_park)
        self._merge = Button(
            "Merge", "Alt+M", lambda: self._change(self._merge, lambda: self._tab.merge(self._ids()))
        )
        self._up = Button("↑", "Alt+Up", self._move_up, repeats=True)
        self._down = Button("↓", "Alt+Down", self._move_down, repeats=True)
        self._remove = Button("Remove", "Alt+Del", self._remove_chosen)
        undo = ActionButton(access, "Alt+U", {"undo": "Undo"}, way_out=False)
        self._up.setAccessibleName("Move up")
        self._down.setAccessibleName("Move down")

        buttons = self._now, self._edit, self._park, self._merge, self._up, self._down
        column(self, self.view, SetAside(access, self.view), row(*buttons, None, undo, self._remove))
        self.view.dropped.connect(self._move)
        self.view.edit_requested.connect(self._ask_to_edit)
        self.view.removal_requested.connect(self._remove.activate)
        self.view.user_selected.connect(self._unblock)
        self.view.reloaded.connect(self._on_status)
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

    def _first_queued(self) -> list[tabq.Item]:
        on_view = (self.view.items.item(row) for row in range(50))
        return [item for item in on_view if item and item.state == "queued"][:1]

    def _on_status(self) -> None:
        """With nothing selected, Send now acts on the first item, so its target changes with that item."""
        self._enable()
        implied = [] if self.view.chosen() else self._first_queued()
        self._now.set_target(implied[0].id if implied else None)

    def _unblock(self) -> None:
        """Unblocks the buttons, as the person has just selected the items and so has seen them."""
        self._on_status()
        for each in (self._now, self._park, self._merge, self._remove):
            each.unblock()

    def _change(self, pressed: Button, action: Callable[[], object]) -> bool:
        """Makes a change and blocks the button, so that a double click does not act on another item."""
        changed = self._access.change(action)
        pressed.block()
        return changed

    def _act(self, pressed: Button, verb: str, items: list[tabq.Item]) -> None:
        actions = [tabq.Action(verb, item=item.id, revision=item.revision) for item in items]
        self._change(pressed, lambda: list(map(self._tab.act, actions)))

    def _send_now(self) -> None:
        """With nothing selected, sends the first queued item on view."""
        if items := list(self.view.chosen().values()) or self._first_queued():
            self._act(self._now, "now", items)
        else:
            self._access.error_changed.emit("Select an item to send.")

    def _ask_to_edit(self) -> None:
        if ids := self._ids():
            self.edit_requested.emit(ids[0])

    def _toggle_park(self) -> None:
        self._act(self._park, "unpark" if self._all_parked() else "park", list(self.view.chosen().values()))

    def _remove_chosen(self) -> None:
        chosen = self.view.chosen()

        def remove() -> None:
            # Remove them in one call, and not by act() for each, so that one Undo brings them all back.
            for item in chosen.values():
                if self._tab.item(item.id).revision != item.revision:
                    raise tabq.Conflict(f"Item {item.id} has just changed. Look at it, and try again.")
            self._tab.remove([item.id for item in chosen.values()])

        if chosen and self._change(self._remove, remove):
            self.view.go_to(min(chosen))

    def _move_up(self) -> None:
        self._move(max(min(self.view.chosen(), default=0) - 1, 0))

    def _move_down(self) -> None:
        self._move(max(self.view.chosen(), default=0) + 2)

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

        self._access.change(move)
