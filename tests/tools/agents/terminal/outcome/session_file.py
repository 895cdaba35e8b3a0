"""Writes records as Codex and Gemini CLI do."""

import json
from datetime import datetime, timezone


def append(path, *records):
    """Each record is stamped with the current time, unless it has a timestamp."""
    now = datetime.now(timezone.utc).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    with open(path, "a") as file:
        file.write("".join(json.dumps({"timestamp": now} | record) + "\n" for record in records))
