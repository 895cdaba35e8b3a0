"""The tab's numbered canned prompts, as buttons."""

from __future__ import annotations

from functools import partial

import tabq
from PyQt6.QtCore import Qt
from PyQt6.QtGui import QResizeEvent
from PyQt6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from . import formats
from .button import Button
from .tab_access import TabAccess

_COLUMNS = 3


class Canned(QWidget):
    def __init__(self, access: TabAccess) -> None:
        super().__init__()
        self.setObjectName("canned")
        self._access = access
        self._revision = -1
        self._texts: dict[int, str] = {}
        self._buttons = {n: Button("", f"Alt+{n}", partial(self._send, n)) for n in range(1, 10)}
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(6)
        for each in self._buttons.values():
            each.setParent(self)
            each.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        access.changed.connect(self._on_status)

    def _send(self, number: int) -> None:
        self._access.change(lambda: self._access.tab.push_canned(number))
        self._buttons[number].block()

    def _on_status(self, status: tabq.Status) -> None:
        if status.revision == self._revision:
            return
        with self._access.showing_errors():
            texts = {number: self._access.tab.setting(f"canned.{number}") for number in self._buttons}
            self._texts = {number: text for number, text in texts.items() if text}
            self._revision = status.revision
        for number, each in self._buttons.items():
            self._grid.removeWidget(each)
            each.set_target(self._texts.get(number))
            each.setVisible(number in self._texts)
        for place, number in enumerate(self._texts):
            self._grid.addWidget(self._buttons[number], *divmod(place, _COLUMNS))
        self.setVisible(bool(self._texts))
        self._fit()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        self._fit()

    def _fit(self) -> None:
        for number, text in self._texts.items():
            width = self.width() // min(len(self._texts), _COLUMNS) - 28
            whole = f"{number}  {formats.first_line(text.encode())}"
            cut = self.fontMetrics().elidedText(whole, Qt.TextElideMode.ElideRight, width)
            self._buttons[number].setText(cut.replace("&", "&&"))
