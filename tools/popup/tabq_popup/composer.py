"""Where a prompt is written or an item is edited. The tab holds as `editing` while there is either."""

from __future__ import annotations

import tabq
from PyQt6.QtGui import QHideEvent, QShowEvent, QTextCursor
from PyQt6.QtWidgets import QPlainTextEdit, QVBoxLayout, QWidget

from .canned import send_next
from .session import SYNC_TIMEOUT_S, Session
from .widgets import button, label, row


class Composer(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._tab = session.tab
        self._original: tabq.Item | None = None
        self._set_aside = ""  # The new prompt, while an item is edited.
        self._holding = False
        self.editor = QPlainTextEdit()
        self.editor.setAccessibleName("Prompt")
        self.editor.setPlaceholderText("Write a prompt")
        self.editor.setTabChangesFocus(True)
        self.editor.setFixedHeight(4 * self.fontMetrics().lineSpacing() + 20)
        self.editor.textChanged.connect(self._update)
        self._mode = label("mode")
        self._next = button("Send next", "Ctrl+Return", self._send_next)
        self._cancel = button("Cancel", "", self.cancel)
        self._save = button("Queue", "Alt+Return", self._save_text, main=True)

        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.editor)
        layout.addLayout(row(self._mode, None, self._next, self._cancel, self._save))
        self._update()

    def text(self) -> str:
        # toPlainText() would turn no-break spaces into spaces.
        document = self.editor.document()
        assert document is not None
        return document.toRawText().replace("\u2029", "\n").replace("\u2028", "\n")

    def in_use(self) -> bool:
        return self._original is not None or bool(self.text())

    def edit(self, id: int) -> None:
        if self._original and self.text() != self._original.text:
            self._session.complained.emit(f"First save or cancel your change to item {self._original.id}.")
            return
        with self._session.reading():
            # The hold comes first, so that the item is not sent between the read and the edit.
            self._hold(True)
            item = self._tab.item(id)
            if item.state == "active":
                raise tabq.Conflict(f"Item {id} is active, so it cannot be edited.")
            if self._original is None:
                self._set_aside = "\n\n".join(filter(None, (self._set_aside, self.text())))
            self._original = item
            self._set_text(item.text)
            self.editor.setFocus()
        self._update()

    def cancel(self) -> bool:
        """Ends the edit of an item, or else clears the text so that Ctrl+Z brings it back."""
        in_use = self.in_use()
        if self._original:
            self._finish()
        else:
            self.editor.selectAll()
            self.editor.insertPlainText("")
        self._session.complained.emit("")
        return in_use

    def rescue(self) -> None:
        """For when the program ends: keeps text that was not saved as parked items."""
        unchanged = self._original.text if self._original else ""
        texts = [text for text in (self.text(), self._set_aside) if text.strip() and text != unchanged]
        for text in texts:
            self._tab.push(tabq.clean_prompt(text), park=True)
        if texts:
            self._tab.sync(SYNC_TIMEOUT_S)

    def showEvent(self, event: QShowEvent | None) -> None:
        self._update()

    def hideEvent(self, event: QHideEvent | None) -> None:
        self._update()

    def _send_next(self) -> None:
        if self._session.change(lambda: send_next(self._tab, tabq.clean_prompt(self.text()))):
            self._finish()

    def _save_text(self) -> None:
        if self._session.change(self._save_in_tab):
            self._finish()
        self._update()

    def _save_in_tab(self) -> None:
        prompt, before = tabq.clean_prompt(self.text()), self._original
        if before is None:
            self._tab.push(prompt)
            return
        if self.text() == before.text:
            return
        try:
            present = self._tab.item(before.id)
        except tabq.NotFound:
            present = None
        if present is None or present.state == "active":
            self._original = None
            fate = "was sent" if present else "has gone"
            raise tabq.Conflict(f"Item {before.id} {fate} meanwhile. Queue adds your text as a new item.")
        self._original = present
        # A move or a park also changes the item's revision, and is no reason to refuse.
        if present.data != before.data:
            raise tabq.Conflict(f"Item {before.id} was changed meanwhile. Save replaces it with your text.")
        self._tab.edit(present.id, prompt, present.revision)

    def _finish(self) -> None:
        text, self._set_aside, self._original = self._set_aside, "", None
        self._set_text(text)
        self.editor.setFocus()

    def _set_text(self, text: str) -> None:
        self.editor.setPlainText(text)
        self.editor.moveCursor(QTextCursor.MoveOperation.End)

    def _update(self) -> None:
        item, written = self._original, bool(self.text().strip())
        self._mode.setText(f"Item {item.id}: Alt+Enter saves" if item else "Alt+Enter queues")
        self._save.setText("Save" if item else "Queue")
        self._save.setEnabled(written)
        self._next.setEnabled(written)
        self._next.setVisible(item is None)
        self._cancel.setVisible(item is not None)
        with self._session.reading():
            self._hold(self.in_use() and self.isVisible())

    def _hold(self, on: bool) -> None:
        if on != self._holding:
            self._tab.editing(on)
            self._holding = on
