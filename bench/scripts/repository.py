"""A scratch git repository, and a record of the git commands that a program runs."""

from __future__ import annotations

import json
import os
import re
import shlex
import subprocess
from pathlib import Path

ROOT = Path.home() / "repository"
BRANCH = "tabq/bench"
FILES_IN_FOLDER = 20

# A traced item runs this, which marks in the trace where one item's commands end and the next one's begin.
MARK = "git version"


def git(*arguments: str, input: str = "") -> str:
    command = ["git", *arguments]
    return subprocess.run(command, input=input, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def file_name(number: int) -> str:
    folder = number // FILES_IN_FOLDER
    return f"part{folder // FILES_IN_FOLDER}/folder{folder}/file{number}.txt"


def enter_new_repository(files: int) -> None:
    """Makes one commit of that many 1 KB files, packed as in a clone. git gets no settings from outside."""
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        del os.environ[name]
    os.environ["GIT_CONFIG_NOSYSTEM"] = "1"
    git("init", "--quiet", "--initial-branch=main", str(ROOT))
    os.chdir(ROOT)
    git("config", "user.name", "Bench")
    git("config", "user.email", "bench@example.com")
    stream = ["commit refs/heads/main\ncommitter Bench <bench@example.com> 0 +0000\ndata 0\n"]
    for number in range(files):
        text = f"This is a line of the file numbered {number:013}.\n" * 20
        stream.append(f"M 644 inline {file_name(number)}\ndata {len(text)}\n{text}")
    git("fast-import", "--quiet", input="".join(stream))
    git("reset", "--quiet", "--hard")


def check_landed(files: list[str]) -> None:
    """Exits unless the results branch has one commit for each of `files`, which changes that file alone."""
    log = git("log", "--format=%x00", "--name-only", f"main..{BRANCH}")
    commits = [entry.split() for entry in log.split("\0")[1:]]
    if sorted(commits) != sorted([file] for file in files):
        raise SystemExit(f"the {len(commits)} commits that landed are not those of the {len(files)} items")


def traced_commands(trace: Path) -> list[str]:
    """The commands between the last two marks in a file of GIT_TRACE2_EVENT, with ID for each object's id."""
    events = map(json.loads, trace.read_text().splitlines())
    commands = [shlex.join(["git", *event["argv"][1:]]) for event in events if event["event"] == "start"]
    *_, first, last = (at for at, command in enumerate(commands) if command == MARK)
    return [re.sub(r"\b[0-9a-f]{40,}\b", "ID", command) for command in commands[first + 1 : last]]
