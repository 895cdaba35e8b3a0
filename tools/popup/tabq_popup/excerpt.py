"""Shows a few lines of an item's error, with a button for all of it."""

from __future__ import annotations

import tabq
from PyQt6.QtCore import Qt
from PyQt6.QtGui import QFontDatabase, QTextCursor
from PyQt6.QtWidgets import QDialog, QHBoxLayout, QPlainTextEdit, QVBoxLayout, QWidget

from .button import Button
from .widgets import label

# Only a few lines, as the list needs the rest of the window.
_LINES = 4


class Excerpt(QWidget):
    def __init__(self, name: str, keys: str) -> None:
        super().__init__()
        self._title = self._detail = ""
        self._lines = label(name, wrap=True)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self._lines, 1)
        layout.addWidget(Button("Show all", keys, self._show_all), 0, Qt.AlignmentFlag.AlignBottom)

    def set_output(self, id: int | None, excerpt: str, detail: str) -> None:
        """`excerpt` must be safe to print. The widget is hidden while it is empty."""
        self._title, self._detail = f"The output of item {id}", detail
        self._lines.setText("\n".join(excerpt.splitlines()[-_LINES:]))
        self.setVisible(bool(excerpt))

    def _show_all(self) -> None:
        text = QPlainTextEdit()
        text.setPlainText(tabq.printable(self._detail, True))
        text.setReadOnly(True)
        text.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        dialog = QDialog(self)
        dialog.setWindowTitle(self._title)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        QVBoxLayout(dialog).addWidget(text)
        dialog.resize(720, 480)
        dialog.show()
        text.moveCursor(QTextCursor.MoveOperation.End)
