"""Widgets as the whole window wants them."""

from __future__ import annotations

from collections.abc import Callable

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QKeySequence, QShortcut
from PyQt6.QtWidgets import QHBoxLayout, QLabel, QPushButton, QSizePolicy, QWidget


def label(name: str, wrap: bool = False) -> QLabel:
    """Never rich text, whatever it is given."""
    made = QLabel()
    made.setObjectName(name)
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setWordWrap(wrap)
    made.setMinimumWidth(1)
    if wrap:
        made.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return made


def show_text(widget: QLabel, text: str) -> None:
    """A label with nothing to say takes no room."""
    widget.setText(text)
    widget.setVisible(bool(text))


def _slot(action: Callable[[], object]) -> Callable[[], None]:
    def slot() -> None:
        action()

    return slot


def button(text: str, keys: str, action: Callable[[], object], main: bool = False) -> QPushButton:
    """The keys work anywhere in the window, while the button is shown and enabled."""
    made = QPushButton(text)
    made.setToolTip(keys.replace("Return", "Enter"))
    made.setProperty("main", main)
    made.setAutoDefault(True)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
    made.clicked.connect(_slot(action))
    shortcut(made, keys, action)
    return made


def shortcut(owner: QWidget, keys: str, action: Callable[[], object]) -> None:
    made = QShortcut(owner)
    made.setKeys([QKeySequence(each) for each in {keys, keys.replace("Return", "Enter")}])
    made.activated.connect(_slot(action))


def row(*widgets: QWidget | None) -> QHBoxLayout:
    """None is a gap that takes the spare width."""
    layout = QHBoxLayout()
    layout.setSpacing(6)
    for widget in widgets:
        if widget is None:
            layout.addStretch()
        else:
            layout.addWidget(widget, 0, Qt.AlignmentFlag.AlignVCenter)
    return layout
