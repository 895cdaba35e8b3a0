"""Measures `tabq work`: its own time for an item, how it scales with workers, and its cost at rest."""

from __future__ import annotations

import difflib
import json
import os
import subprocess
import sys
import time
from pathlib import Path

from repository import BRANCH, MARK, ROOT, check_landed, enter_new_repository, file_name, git, traced_commands
from timing import QUICK, TABQ, Figures, at_rest, main, resident_bytes, tabq

LARGE_FILES, TIMED_ITEMS = (200, 5) if QUICK else (20_000, 50)
SMALL_FILES = 20
SLEEPING_ITEMS, SLEEP_S = (16, 0.05) if QUICK else (160, 1)
WATCHED_S = 0.5 if QUICK else 30

# git reads the contents of every file that is as new as its index, which after a checkout is most of them.
# So the first of the untimed items waits that out, and has the checkout written to the disk.
WARM_UP = [":" if QUICK else "sync --file-system .; sleep 1", ":", ":", ":"]

HERE = Path(__file__).resolve().parent
PLAN = Path.home() / "plan.txt"
WORK = [TABQ, "work", "--", "sh"]


class Edits:
    """Makes items that each change one file, in another folder than the last did."""

    def __init__(self) -> None:
        self.files: list[str] = []

    def write_plan(self, commands: list[str]) -> None:
        """Writes an item for each of `commands`, which runs after the edit."""
        names = [file_name((len(self.files) + at) * 397 % LARGE_FILES) for at in range(len(commands))]
        self.files += names
        PLAN.write_text("".join(f"echo changed >>{name}; {then}\n" for name, then in zip(names, commands)))


def run_plan(command: list[str], trace: Path | None = None) -> list[float]:
    """Runs a program that prints a line as each item lands. Returns the seconds from its start to each."""
    env = {**os.environ, "GIT_TRACE2_EVENT": str(trace)} if trace else None
    began = time.perf_counter()
    with PLAN.open() as plan, subprocess.Popen(command, stdin=plan, stdout=subprocess.PIPE, env=env) as child:
        times = [time.perf_counter() - began for _ in child.stdout or ()]
    if child.returncode != 0 or len(times) != len(PLAN.read_text().splitlines()):
        raise SystemExit(f"{Path(command[0]).name} exited {child.returncode} after {len(times)} items")
    return times


def same_git_loop(edits: Edits) -> list[str]:
    """Returns the loop's command, once traces have shown that it runs the git commands that tabq does.

    It works in the workspace that tabq made, so the files, index and configuration are the same too.
    """
    place, of_tabq, of_loop = (Path.home() / name for name in ("workspace", "tabq.trace", "loop.trace"))
    marked = [f'{MARK} >/dev/null; pwd -P >"$HOME/{place.name}"'] * 3

    def loop() -> list[str]:
        return [str(HERE / "same_git_loop.sh"), os.getcwd(), place.read_text()[:-1], git("rev-parse", BRANCH)]

    edits.write_plan(marked)
    tabq("import", "--split", "lines", str(PLAN))
    run_plan(WORK, of_tabq)
    edits.write_plan(marked)
    run_plan(loop(), of_loop)
    commands = traced_commands(of_loop), traced_commands(of_tabq)
    if commands[0] != commands[1]:
        print(*difflib.unified_diff(*commands, "the loop", "tabq", lineterm=""), sep="\n", file=sys.stderr)
        raise SystemExit("same_git_loop.sh no longer runs the git commands that tabq does; update it")
    return loop()


def work_item(peer: str) -> Figures:
    enter_new_repository(LARGE_FILES)
    edits = Edits()
    command = WORK
    if peer == "same-git":
        command = same_git_loop(edits)
    elif peer == "plain-git":
        command = [str(HERE / "plain_git_loop.sh"), str(ROOT), str(Path.home() / "worktree")]
    edits.write_plan([":", *WARM_UP, *[":"] * TIMED_ITEMS])
    if peer == "tabq":
        tabq("import", "--split", "lines", str(PLAN))
    times = run_plan(command)
    check_landed(edits.files)
    figures = {"time_ms": 1000 * (times[-1] - times[-1 - TIMED_ITEMS]) / TIMED_ITEMS, "files": LARGE_FILES}
    return figures if peer == "same-git" else {**figures, "first_ms": 1000 * times[0]}


def work_jobs(workers: str) -> Figures:
    enter_new_repository(SMALL_FILES)
    PLAN.write_text(f'sleep {SLEEP_S}; echo added >"item$TABQ_ITEM"\n' * SLEEPING_ITEMS)
    tabq("import", "--split", "lines", str(PLAN), "--check", 'grep -qx added "item$TABQ_ITEM"')
    files = [f"item{item['id']}" for item in json.loads(tabq("ls", "--json"))["items"]]
    began = time.perf_counter()
    run_plan([TABQ, "work", "-j", workers, "--", "sh"])
    time_ms = 1000 * (time.perf_counter() - began)
    check_landed(files)
    return {"time_ms": time_ms, "items": SLEEPING_ITEMS}


def work_idle(process: str) -> Figures:
    enter_new_repository(SMALL_FILES if QUICK else LARGE_FILES)
    tabq("add", "echo added >item", "--check", "test -s item")
    with subprocess.Popen([TABQ, "work", "--follow", "--", "sh"], stdout=subprocess.PIPE) as supervisor:
        try:
            tabq("wait", "--timeout", "60s")
            check_landed(["item"])
            (worker,) = json.loads(tabq("ls", "--json"))["workers"]
            pid = worker["pid"] if process == "worker" else supervisor.pid
            return {**at_rest(pid, WATCHED_S), "resident_bytes": resident_bytes(pid)}
        finally:
            supervisor.terminate()


main({"work_item": work_item, "work_jobs": work_jobs, "work_idle": work_idle})
