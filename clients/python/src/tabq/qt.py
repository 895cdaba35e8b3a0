"""A tab's changes as a Qt signal. It needs PyQt6, which the extra `popup` brings.

notifier = tabq.qt.Notifier(tab, parent=window)
notifier.changed.connect(window.show_status)
"""

from __future__ import annotations

import math

from PyQt6 import sip
from PyQt6.QtCore import QObject, QSocketNotifier, Qt, QTimer, pyqtSignal

from ._errors import Closed, Error
from ._read import has_changed, max_wait
from ._records import Status
from ._tab import Tab

__all__ = ["Notifier"]

_RETRY_S = 1


class Notifier(QObject):
    """Emits in the thread that created it, which must run an event loop. Close it before its tab."""

    changed = pyqtSignal(object)
    """The Status: once at the start, and again whenever the tab or its hold has changed."""

    failed = pyqtSignal(object)
    """The Error, when the tab can no longer be read, as after a drop. `changed` follows if it recovers."""

    def __init__(self, tab: Tab, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._tab = tab
        self._shown: Status | None = None
        self._failing = False
        self._watch = tab.watch()
        self._socket = QSocketNotifier(sip.voidptr(self._watch.fileno()), QSocketNotifier.Type.Read, self)
        self._socket.activated.connect(self._refresh)
        self._timer = QTimer(self)
        self._timer.setSingleShot(True)
        self._timer.setTimerType(Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._refresh)
        self._timer.start(0)

    def close(self) -> None:
        self._socket.setEnabled(False)
        self._timer.stop()
        self._watch.close()

    def _refresh(self) -> None:
        # Emit last, as a slot may close this notifier or run an event loop of its own.
        try:
            self._watch.clear()
            status = self._tab.status()
        except Closed:
            self.close()
        except Error as error:
            self._schedule_refresh(_RETRY_S)
            self._shown, known, self._failing = None, self._failing, True
            if not known:
                self.failed.emit(error)
        else:
            self._schedule_refresh(max_wait(status))
            self._failing = False
            if has_changed(self._shown, status):
                self._shown = status
                self.changed.emit(status)

    def _schedule_refresh(self, seconds: float) -> None:
        if seconds == math.inf:
            self._timer.stop()
        else:
            self._timer.start(math.ceil(seconds * 1000))
