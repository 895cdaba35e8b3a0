"""The benchmarks of whole programs and of the other languages' clients.

Each is a script that gets SCENARIO and PEER as arguments, has a tabq state directory of its own, and prints
its figures as one line of JSON.
"""

from __future__ import annotations

import sys
from pathlib import Path

BENCH = Path(__file__).parents[1]
CLIENT = ["tabq", "redis", "peek-256", "peek-1048576"]
BROWSERS = ["chromium", "firefox"]

SCRIPTS = {
    "scripts/commands.py": {"add": ["tabq"], "import": ["10000", "100000"]},
    "scripts/terminal.py": {
        "echo": ["bare", "tabq", "tmux"],
        "bulk": ["tabq", "tmux"],
        "gap": ["tabq"],
        "idle": ["runner", "top"],
        "memory": ["runner", "runner-100MB", "runner-1000MB"],
    },
    "scripts/work.py": {
        "work_item": ["tabq", "same-git", "plain-git"],
        "work_jobs": ["1", "16"],
        "work_idle": ["worker", "supervisor"],
    },
    "scripts/hub.py": {"hub_hosts": ["1", "8"], "hub_landing": ["1", "8"], "hub_take": ["100", "100000"]},
    "scripts/client.py": {"python": CLIENT},
    "scripts/client.js": {"node": CLIENT},
    "scripts/jobs.py": {"jobs_python": ["tabq", "rq", "rq-simple"]},
    "scripts/jobs.js": {"jobs_node": ["tabq", "bullmq-1", "bullmq-10", "bullmq-100"]},
    "panel.mjs": {"panel": ["tabq"]},
    "review.mjs": {"review_items": BROWSERS, "review_diff": BROWSERS, "review_files": BROWSERS},
}

# Seconds that these may take beyond the usual limit. One worker takes minutes to sleep through its items.
EXTRA_TIME_S = {"work_jobs/1": 300, "work_jobs/16": 300, "hub_hosts/1": 300, "hub_take/100": 120}

COMMANDS = {
    f"{scenario}/{peer}": [
        sys.executable if script.endswith(".py") else "node",
        str(BENCH / script),
        scenario,
        peer,
    ]
    for script, scenarios in SCRIPTS.items()
    for scenario, peers in scenarios.items()
    for peer in peers
}


def environment(build: Path, folder: Path, seconds: float, quick: bool) -> dict[str, str]:
    """Returns the variables that give a script a private tabq in `folder`, without the user's settings."""
    return {
        "HOME": str(folder),
        "XDG_CONFIG_HOME": str(folder),
        "TMPDIR": str(folder),
        "TERM": "xterm-256color",
        "PYTHONPATH": str(BENCH.parent / "clients/python/src"),
        "PYTHONDONTWRITEBYTECODE": "1",
        "DBUS_SYSTEM_BUS_ADDRESS": f"unix:path={folder}/no-system-bus",
        "TABQ_BENCH_QUICK": str(int(quick)),
        "TABQ_BENCH_SECONDS": str(seconds),
        "TABQ_BUILD_DIR": str(build),
        "TABQ_CONFIG": "/dev/null",
        "TABQ_HUB": "off",
        "TABQ_LIBRARY": str(build / "lib/libtabq.so"),
        "TABQ_RUNTIME_DIR": f"/dev/shm/{folder.name}",
        "TABQ_STATE_DIR": str(folder / "state"),
        "TABQ_TAB": "bench",
    }
