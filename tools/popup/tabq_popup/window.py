"""The window, from top to bottom."""

from __future__ import annotations

import tabq
from PyQt6.QtCore import QEvent, Qt
from PyQt6.QtWidgets import QApplication, QVBoxLayout, QWidget

from . import theme, words
from .canned import Canned
from .composer import Composer
from .header import Header
from .queue_pane import QueuePane
from .session import Session
from .widgets import label, shortcut, show_text


class Window(QWidget):
    def __init__(self, tab: tabq.Tab, theme_name: str | None) -> None:
        super().__init__()
        self._theme_name = theme_name
        self.setObjectName("window")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.session = Session(tab, self)
        self._queue = QueuePane(self.session)
        self._complaint = label("complaint", wrap=True)
        self.composer = Composer(self.session)

        layout = QVBoxLayout(self)
        layout.setContentsMargins(14, 12, 14, 12)
        layout.setSpacing(10)
        layout.addWidget(Header(self.session))
        layout.addWidget(self._queue, 1)
        for widget in (Canned(self.session), self._complaint, self.composer):
            layout.addWidget(widget)
        self.resize(560, 580)

        self._queue.edit_asked.connect(self.composer.edit)
        self.session.complained.connect(lambda text: show_text(self._complaint, text))
        self.session.changed.connect(self._set_title)
        shortcut(self, "Esc", lambda: self.composer.cancel() or self.close())
        shortcut(self, "Ctrl+Q", QApplication.quit)
        shortcut(self, "Alt+L", self._queue.view.setFocus)
        shortcut(self, "Alt+W", self.composer.editor.setFocus)
        self._complaint.hide()
        self._apply_theme()
        self.session.refresh()
        self.composer.editor.setFocus()

    def event(self, event: QEvent | None) -> bool:
        assert event is not None
        if event.type() == QEvent.Type.ApplicationPaletteChange:
            self._apply_theme()
        return super().event(event)

    def _apply_theme(self) -> None:
        chosen = theme.choose(self._theme_name)
        self._queue.view.painter.theme = chosen
        self.setStyleSheet(chosen.style_sheet())
        for widget in (self, self._queue.view, self.composer.editor):
            widget.setPalette(chosen.palette())

    def _set_title(self, status: tabq.Status) -> None:
        state = words.timer(status).lower() or status.hold or "ready"
        self.setWindowTitle(f"{tabq.printable(status.tab)}: {state} - tabq")
