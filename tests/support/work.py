"""A scratch repository and a scripted agent for `tabq work`: the fixtures `repo` and `work_agent`.

def test_a_repair_lands(tabq, repo, work_agent):
    text = task("Add a", "echo bad > a", repair="echo good > a")
    id = tabq.add(text, "--check", "grep good a", "--repair", "1")
    tabq.run("work", "--", work_agent.path)
    assert repo.landed() == [id]
    assert [run.turn for run in work_agent.runs(id)] == ["first", "repair"]
"""

import hashlib
import os
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from support.instance import ROOT
from support.process import TIMEOUT_S, Lines

# A stand-in for Claude Code, which runs each prompt as Python, and the arguments of `tabq work` for it.
SCRIPTED_CLAUDE = ROOT / "tests/tools/agents/drivers/scripted_claude.py"
CLAUDE = ("--driver", "claude", "--", "/usr/bin/python3", SCRIPTED_CLAUDE)


@dataclass
class Commit:
    id: str
    subject: str
    trailers: list[str]  # The values of Tabq-Item, such as "test/1".
    files: list[str]


class Repository:
    """A repository on the branch `main`, with a README and an ignored folder `ignored/`.

    Its author is in its own configuration. Git reads none of the machine's, and finds no repository above
    the test's folder.
    """

    def __init__(self, tabq, root=None, commit=True):
        self._tabq = tabq
        self.root = Path(root or tabq.cwd)
        self.root.mkdir(parents=True, exist_ok=True)
        tabq.env |= {"GIT_CONFIG_NOSYSTEM": "1", "GIT_CEILING_DIRECTORIES": str(tabq.home.parent)}
        self.git("init", "--quiet", "--initial-branch=main", "--template=")
        with open(self.root / ".git" / "config", "a") as config:
            config.write("[user]\n\tname = Tess Ter\n\temail = tess@example.com\n")
        if commit:
            self.commit({"README": "hello\n", ".gitignore": "ignored/\n"}, "Start")

    def git(self, *args, status=0, cwd=None, input=None):
        """Returns the output, less its last newline. Asserts the exit status, unless `status` is None."""
        done = subprocess.run(
            ["git", *map(str, args)],
            input=input or "",
            capture_output=True,
            text=True,
            env=self._tabq.env,
            cwd=cwd or self.root,
            timeout=TIMEOUT_S,
        )
        assert status in (None, done.returncode), f"git {args} exited {done.returncode}: {done.stderr}"
        return done.stdout.removesuffix("\n")

    def write(self, files):
        """`files` maps paths in the checkout to their text."""
        for name, text in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)

    def commit(self, files, subject="A change of the user's"):
        """Writes and commits those files alone, and returns the commit's id."""
        self.write(files)
        self.git("add", "--", *files)
        self.git("commit", "--quiet", "--message", subject, "--", *files)
        return self.git("rev-parse", "HEAD")

    def hook(self, name, code):
        self.write({f".git/hooks/{name}": f"#!/bin/sh\n{code}\n"})
        (self.root / ".git" / "hooks" / name).chmod(0o755)

    def make_dirty(self):
        """Leaves a stash, a staged file, a changed one, an untracked one and an ignored one."""
        self.write({"README": "stashed\n"})
        self.git("stash", "--quiet")
        self.write({"staged": "1\n", "README": "changed\n", "untracked": "2\n", "ignored/file": "3\n"})
        self.git("add", "staged")

    def commits(self, branch="tabq/test", since="HEAD"):
        """The commits that `branch` has and `since` has not, oldest first."""
        layout = "--format=%x01%H%x02%s%x02%(trailers:key=Tabq-Item,valueonly)%x02"
        log = self.git("log", "--reverse", "--name-only", "-z", layout, f"{since}..{branch}", "--")
        fields = (entry.split("\x02") for entry in log.split("\x01")[1:])
        return [
            Commit(
                id,
                subject,
                trailers.splitlines(),
                [name for name in files.lstrip("\0\n").split("\0") if name],
            )
            for id, subject, trailers, files in fields
        ]

    def landed(self, branch="tabq/test", since="HEAD"):
        """The ids of the items in commits(), in order."""
        return [
            int(each.rpartition("/")[2]) for commit in self.commits(branch, since) for each in commit.trailers
        ]

    def show(self, path, revision="tabq/test"):
        """A file's text in a commit, less its last newline."""
        return self.git("show", f"{revision}:{path}")

    def kept(self):
        """The names of the refs of kept work."""
        return self.git("for-each-ref", "--format=%(refname)", "refs/tabq/kept/").splitlines()

    def fingerprint(self):
        """Differs if a byte of the user's files, index, configuration, HEAD, branch or stash does."""
        inside = self.root / ".git"
        paths = [path for path in self.root.rglob("*") if not path.is_relative_to(inside)]
        paths += [inside / name for name in ("index", "HEAD", "config", "logs/refs/stash")]
        files = {str(path.relative_to(self.root)): _describe(path) for path in paths}
        return files | {"refs": self.git("show-ref", "--head", "HEAD", "refs/stash", status=None)}


def _describe(path):
    if path.is_symlink():
        return os.readlink(path)
    if path.is_file():
        return f"{path.stat().st_mode:o} {hashlib.sha256(path.read_bytes()).hexdigest()}"
    return "folder" if path.exists() else None


def task(subject, first="", repair="", conflict=""):
    """The text of an item that tells Agent what shell code to run in each kind of turn.

    The code runs in the agent's own process, whose exit status is that of its last command. $RUN counts the
    item's runs from 1, across repairs and retries. Any other text makes the agent do nothing.
    """
    steps = {"first": first or ":", "repair": repair, "conflict": conflict}
    return "\n".join(
        [subject, "", *(f"{turn}: {line}" for turn, code in steps.items() for line in code.splitlines())]
    )


def why_set_aside(tabq, id):
    """The outcome and the detail of an item that must be set aside."""
    item = next(item for item in tabq.json("ls")["items"] if item["id"] == id)
    assert item["state"] == "parked"
    return item["outcome"], item["detail"]


def ended(tabq, id):
    """The item's last turn in the log."""
    return [turn for turn in tabq.json("log") if turn["id"] == id][-1]


@dataclass
class Run:
    tab: str
    item: int
    turn: str  # "first", "repair" or "conflict"
    pid: int
    directory: Path
    prompt: str


class Gate:
    """Blocks an agent, check or hook that runs the shell code `wait`, until the test releases it."""

    def __init__(self, path):
        names = [f"{path}.reached", f"{path}.released"]
        for name in names:
            os.mkfifo(name)
        # Open at both ends, so that neither side waits for the other to open.
        self._reached, self._released = (open(name, "r+b", buffering=0) for name in names)  # noqa: SIM115
        self._lines = Lines(self._reached)
        self.wait = f"echo $$ > {shlex.quote(names[0])}; read -r _ < {shlex.quote(names[1])}"

    def reached(self):
        """Returns the process id of the next shell to arrive."""
        line = self._lines.next()
        assert line, "nothing reached the gate"
        return int(line)

    def release(self, count=1):
        """Lets that many through, now or when they arrive."""
        self._released.write(b"\n" * count)

    def close(self):
        self._reached.close()
        self._released.close()


class Agent:
    """A program for the `command` driver that is not a shell, and so gets follow-ups. See task()."""

    def __init__(self, tabq):
        self._folder = tabq.home.parent / "agent-records"
        self._folder.mkdir()
        self._gates = []
        self.path = Path(shutil.copy(Path(__file__).with_name("work_agent"), self._folder / "agent"))
        (self._folder / "runs").touch()

    def gate(self):
        self._gates.append(Gate(self._folder / f"gate{len(self._gates)}"))
        return self._gates[-1]

    def runs(self, item=None):
        """Each time that the agent was started, in order, for one item or for all."""
        fields = (line.split("\t") for line in (self._folder / "runs").read_text().splitlines())
        return [
            Run(tab, int(id), turn, int(pid), Path(cwd), (self._folder / f"{tab}.{id}.{number}").read_text())
            for tab, id, number, turn, pid, cwd in fields
            if item in (None, int(id))
        ]

    def close(self):
        for gate in self._gates:
            gate.close()


def finish(command, status):
    """Waits for a `tabq work` whose output is on pipes, and returns its lines and its standard error."""
    out, errors = command.communicate(timeout=TIMEOUT_S)
    assert command.returncode == status, f"it exited {command.returncode}:\n{out}{errors}"
    return (out or "").splitlines(), errors


def until_workers(tabq, count, *options):
    """Waits until the tab has that many workers, and returns their process ids."""
    listing = tabq.until(lambda ls: len(ls["workers"]) == count, *options)
    return [worker["pid"] for worker in listing["workers"]]


def set_aside(tabq):
    """The outcome of each item that is set aside, by its id."""
    return {item["id"]: item["outcome"] for item in tabq.json("ls")["items"] if item["outcome"]}
