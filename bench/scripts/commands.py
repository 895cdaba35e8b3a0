"""Whole `tabq` processes, from their start to their exit. Each syncs."""

from __future__ import annotations

import json
import time
from pathlib import Path

from timing import Figures, main, tabq, time_calls


def add(_peer: str) -> Figures:
    tabq("pause")
    return time_calls(lambda: int(tabq("add", "write the tests")))


def import_lines(count: str) -> Figures:
    path = Path.home() / "plan.txt"
    path.write_text("".join(f"Fix warning {n} and add a test for it\n" for n in range(int(count))))
    tabq("pause")
    began = time.perf_counter()
    tabq("import", str(path))
    time_ms = 1000 * (time.perf_counter() - began)
    if json.loads(tabq("why", "--json"))["item_count"] != int(count):
        raise SystemExit("the import lost items")
    return {"time_ms": time_ms}


main({"add": add, "import": import_lines})
