"""A button for a status's action. The tab decides which apply, and refuses one that no longer does."""

from __future__ import annotations

import tabq

from .button import Button
from .tab_access import TabAccess
from .theme import set_style_property


class ActionButton(Button):
    """It is shown while the status has an action with one of the verbs in `texts`."""

    def __init__(self, access: TabAccess, keys: str, texts: dict[str, str], way_out: bool = True) -> None:
        super().__init__("", keys, self._perform)
        self._access = access
        self._texts = texts
        self._way_out = way_out
        self._shown: tabq.Action | None = None
        access.changed.connect(self._show)

    def _perform(self) -> None:
        if action := self._shown:
            self._access.change(lambda: self._access.tab.act(action))

    def _show(self, status: tabq.Status) -> None:
        self._shown = action = next((each for each in status.actions if each.verb in self._texts), None)
        if action:
            self.setText(self._texts[action.verb].format(item=action.item))
            self.set_target(action)
            set_style_property(self, "main", self._way_out and action == status.actions[0])
        self.setVisible(action is not None)
