"""Shows the last lines of a stopped item's error, with a button for all of it."""

from __future__ import annotations

import tabq
from PyQt6.QtCore import Qt
from PyQt6.QtGui import QFontDatabase, QTextCursor
from PyQt6.QtWidgets import QDialog, QHBoxLayout, QPlainTextEdit, QVBoxLayout, QWidget

from .button import Button
from .tab_access import TabAccess
from .widgets import label

# Only a few lines, as the list needs the rest of the window.
_LINES = 4


class Excerpt(QWidget):
    def __init__(self, access: TabAccess) -> None:
        super().__init__()
        self._item: int | None = None
        self._detail = ""
        self._lines = label("excerpt", wrap=True)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self._lines, 1)
        layout.addWidget(Button("Show all", "Alt+A", self._show_all), 0, Qt.AlignmentFlag.AlignBottom)
        access.changed.connect(self._on_status)

    def _on_status(self, status: tabq.Status) -> None:
        self._item, self._detail = status.current, status.detail
        self._lines.setText("\n".join(status.excerpt.splitlines()[-_LINES:]))
        self.setVisible(bool(status.excerpt))

    def _show_all(self) -> None:
        show_output(self, self._item, self._detail)


def show_output(parent: QWidget, item: int | None, detail: str) -> None:
    """Opens a window with the whole of an item's detail."""
    text = QPlainTextEdit()
    text.setPlainText(tabq.printable(detail, True))
    text.setReadOnly(True)
    text.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
    dialog = QDialog(parent)
    dialog.setWindowTitle(f"The output of item {item}")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    QVBoxLayout(dialog).addWidget(text)
    dialog.resize(720, 480)
    dialog.show()
    text.moveCursor(QTextCursor.MoveOperation.End)
