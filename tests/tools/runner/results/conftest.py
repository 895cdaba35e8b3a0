import shutil

import pytest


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
