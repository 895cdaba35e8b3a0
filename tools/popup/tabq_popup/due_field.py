"""The due time of the item that is being edited, in the local zone."""

from __future__ import annotations

from datetime import datetime, timezone

import tabq
from PyQt6.QtWidgets import QLineEdit

from . import formats


class DueField(QLineEdit):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Due time")
        self.setPlaceholderText("Due, such as 23:30 or 2030-01-31 23:30")
        self.setToolTip("Alt+D")


def due_text(item: tabq.Item) -> str:
    """What the field shows at first."""
    return formats.short_time(item.due_at) if item.due_at and item.due_at > datetime.now(timezone.utc) else ""


def parse_due(text: str) -> datetime | None:
    """None for an empty text. Raises Invalid unless the time is still to come."""
    if not (text := text.strip()):
        return None
    try:
        time = datetime.fromisoformat(text).astimezone()
    except (ValueError, OverflowError):
        time = tabq.parse_time(text)
    if time <= datetime.now(timezone.utc):
        raise tabq.Invalid(f"{text} has passed. Choose a later time, or none.")
    return time
