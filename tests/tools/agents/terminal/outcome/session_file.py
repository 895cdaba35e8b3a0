"""Writes records as Codex and Gemini CLI do."""

import json
from datetime import datetime, timezone


def append(path, *records):
    """Each record gets the time of now, unless it has one."""
    now = datetime.now(timezone.utc).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    with open(path, "a") as file:
        file.write("".join(json.dumps({"timestamp": now} | record) + "\n" for record in records))
