"""Keeps a window's unsaved texts in a file, so that they outlive a kill or a crash."""

from __future__ import annotations

import fcntl
import hashlib
import json
import os
import uuid
from pathlib import Path

import tabq

from .tab_access import SYNC_TIMEOUT_S


def park(tab: tabq.Tab, texts: list[str]) -> None:
    """Adds the texts as parked items. Control characters, which no prompt may contain, are spelled out."""
    for text in texts:
        try:
            prompt = tabq.clean_prompt(text)
        except tabq.Invalid:
            prompt = tabq.printable(text, True)
        tab.push(prompt, park=True)
    if texts:
        tab.sync(SYNC_TIMEOUT_S)


class DraftFile:
    """One window's file. A lock file beside it tells other windows that this window still runs."""

    def __init__(self, tab: tabq.Tab) -> None:
        self._tab = tab
        self._folder = Path(tabq.state_dir()) / "popup-drafts"
        self._prefix = hashlib.sha256(tab.name.encode()).hexdigest()[:16]
        self._path = self._folder / f"{self._prefix}-{uuid.uuid4().hex}.json"
        self._lock: int | None = None

    def write(self, texts: list[str]) -> None:
        if not texts:
            if self._lock is not None:
                _delete(self._path, self._lock)
                self._lock = None
            return
        if self._lock is None:
            self._folder.mkdir(mode=0o700, exist_ok=True)
            self._lock = _take_lock(self._path)
        fresh = self._path.with_suffix(".new")
        fresh.write_text(json.dumps(texts))
        fresh.replace(self._path)

    def park_abandoned(self) -> int:
        """Parks the texts that dead windows on this tab left, and returns how many."""
        count = 0
        for path in sorted(self._folder.glob(f"{self._prefix}-*.json")):
            try:
                lock = _take_lock(path)
            except BlockingIOError:
                continue
            # Another window may just have parked this file's texts, and a power cut may leave it empty.
            texts = json.loads(path.exists() and path.read_text() or "[]")
            park(self._tab, texts)
            count += len(texts)
            _delete(path, lock)
        return count


def _take_lock(path: Path) -> int:
    lock = os.open(path.with_suffix(".lock"), os.O_CREAT | os.O_RDWR, 0o600)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        os.close(lock)
        raise
    return lock


def _delete(path: Path, lock: int) -> None:
    for suffix in (".json", ".new", ".lock"):
        path.with_suffix(suffix).unlink(missing_ok=True)
    os.close(lock)
