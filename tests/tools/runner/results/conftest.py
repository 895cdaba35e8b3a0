import shutil

import pytest

from support.instance import ROOT


class Morning:
    """Runs items with `sh`, and reads the review."""

    def __init__(self, tabq, repo):
        self._tabq = tabq
        self._repo = repo

    def work(self, *scripts, status=0):
        """Queues each script, or tuple of a script and options, runs the queue, and returns the ids."""
        ids = [self._tabq.add(*((each,) if isinstance(each, str) else each)) for each in scripts]
        self._tabq.run("work", "--", "sh", status=status)
        return ids

    def add_files(self, *names):
        return self.work(*(f"echo {name} > {name}" for name in names))

    def review(self):
        return {item["id"]: item for item in self._tabq.json("review")}

    def unaccepted(self):
        return [id for id, item in self.review().items() if item["commit"]]

    def commit(self, id):
        return self.review()[id]["commit"]

    def files(self, revision="tabq/test"):
        """The files of a commit, but for those that the repository starts with."""
        names = self._repo.git("ls-tree", "-r", "--name-only", revision).splitlines()
        return sorted(set(names) - {"README", ".gitignore"})

    def wrap_git(self, code):
        """Returns an environment in which `git` is shell code, for which $GIT is the real one."""
        folder = self._tabq.home / "wrapped"
        folder.mkdir(exist_ok=True)
        (folder / "git").write_text(f"#!/bin/sh\nGIT={shutil.which('git')}\n{code}\n")
        (folder / "git").chmod(0o755)
        return {"PATH": f"{folder}:{self._tabq.env['PATH']}"}


@pytest.fixture
def morning(tabq, repo):
    return Morning(tabq, repo)


class Reviser:
    """An agent that runs the shell code after the last `do: ` of its prompt, or `resolve` at a conflict."""

    def __init__(self, tabq):
        self._tabq = tabq
        self._prompt = tabq.home / "prompt"
        self.resolve = tabq.home / "resolve"
        self.path = tabq.home / "reviser"
        self.path.write_text(
            f"#!/bin/sh\ncat > {self._prompt}\n"
            f"if git grep -q '^<<<<<<< ' 2> /dev/null; then . {self.resolve}; exit; fi\n"
            f"""eval "$(sed -n 's/.*do: //p' {self._prompt} | tail -n 1)"\n"""
        )
        self.path.chmod(0o755)

    def work(self, *options, status=0):
        return self._tabq.run("work", *options, "--", self.path, status=status)

    def prompt(self):
        return self._prompt.read_text()


@pytest.fixture
def reviser(tabq, repo):
    return Reviser(tabq)


class Claude:
    """The fake Claude Code, which adds a line to `turns` at each start, and can resume its conversation."""

    conversation = "00000000-0000-4000-8000-000000000002"

    def __init__(self, tabq):
        self._tabq = tabq
        tabq.env["FAKE_DIR"] = str(tabq.home)
        fake = ROOT / "tests/tools/agents/drivers/fake_claude.py"
        self.path = tabq.home / "claude"
        self.path.write_text(
            '#!/bin/sh\necho "$PWD $*" >> ~/starts\necho turn >> turns\n'
            'case "$*" in *stream-json*) ;; *) exit 0 ;; esac\n'
            f"exec /usr/bin/python3 {fake} --resume={self.conversation}\n"
        )
        self.path.chmod(0o755)

    def work(self):
        self._tabq.run("work", "--", self.path, "--model", "m")

    def starts(self):
        """The directory and the arguments of each."""
        lines = (self._tabq.home / "starts").read_text().splitlines()
        return [(line.split()[0], " ".join(line.split()[1:])) for line in lines]

    def prompts(self):
        return (self._tabq.home / "prompts").read_text()


@pytest.fixture
def claude(tabq, repo):
    return Claude(tabq)
