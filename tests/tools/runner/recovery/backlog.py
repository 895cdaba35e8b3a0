"""A tab for `tabq work` whose processes get killed, and the audit of it against the ledger."""

import os
import subprocess
import sys
from collections import Counter

from support.instance import BUILD_DIR, ROOT
from support.work import Repository
from tools.runner.recovery.ledger import EXCUSES, OUTCOMES, Ledger

# `tests/run chaos` sets this, for every kind of death at every step, and for power cuts on ext4 images.
THOROUGH = bool(os.environ.get("TABQ_CHAOS_THOROUGH"))


class Backlog:
    def __init__(self, tabq, agent, processes, disks):
        self.tabq, self.agent, self.processes, self.disks = tabq, agent, processes, disks
        self.repo = Repository(tabq)
        self.repo.commit({"shared": ""})
        self.repo.make_dirty()
        self._fingerprint = self.repo.fingerprint()
        self.ledger = Ledger(tabq.home / "ledger")
        self.kinds = {}
        self.removed = set()
        self._logged = {}
        self._output = tabq.home / "output"
        tabq.run("set", "max_failures", "0")
        disks.sync()

    def add(self, kind, check=":", **code):
        id = self.tabq.add(self.ledger.text(kind, **code), "--check", self.ledger.check(check))
        self.ledger.note(id, "added")
        self.kinds[id] = kind
        return id

    def start(self, *options, env=None):
        with open(self._output, "a") as output:
            work = self.tabq.start(
                "work", *options, "--", self.agent.path, env=env, stdout=output, stderr=output
            )
        self.processes.awaited.add(work.pid)
        return work

    def work(self, *options, **limits):
        """Runs `tabq work` to its end, which must leave no item queued."""
        done = self.tabq.run("work", *options, "--", self.agent.path, status=None, **limits)
        assert all(item["state"] == "parked" for item in self.items().values()), done.stderr
        return done

    def items(self):
        return {item["id"]: item for item in self.tabq.json("ls")["items"]}

    def retry(self, item):
        self.ledger.note(item["id"], "retried", item["outcome"])
        # It refuses if its recovery finds that the item had landed.
        self.tabq.run("retry", item["id"], status=None)

    def act(self, verb, id):
        """Acts through the library, which unlike the CLI does not first recover what dead workers left."""
        item = self.items()[id]
        if verb == "retry":
            self.ledger.note(id, "retried", item["outcome"])
        else:
            self.removed.add(id)
        code = f"import tabq; tabq.open('test').act(tabq.Action('{verb}', None, {id}, {item['revision']}))"
        env = {**self.tabq.env, "PYTHONPATH": f"{ROOT}/clients/python/src", "TABQ_BUILD_DIR": str(BUILD_DIR)}
        subprocess.run([sys.executable, "-c", code], env=env, check=True)

    def kill_one(self, process):
        """Returns False if it had ended already."""
        if not self.processes.stop(process):
            return False
        self.ledger.note(process.item(), "killed", process.role)
        self.processes.kill([process])
        return True

    def kill(self, victim, journal_committed=True):
        """Kills all processes of a kind, the broker with its segments, or the machine."""
        roles = {
            "worker": ["worker"],
            "supervisor": ["supervisor"],
            "command": ["supervisor", "worker"],
            "command and broker": ["supervisor", "worker", "broker"],
        }
        frozen = self.processes.freeze(*roles.get(victim, []))
        assert frozen, f"there is no {victim} to kill"
        self.ledger.note(0, "killed", victim)
        if victim == "power cut":
            self.disks.cut(journal_committed)
        spared = [each for each in frozen if victim == "segments" and each.role != "broker"]
        self.processes.kill([each for each in frozen if each not in spared])
        if victim in ("segments", "power cut"):
            self.tabq.delete_segments()
        if victim == "power cut":
            self.disks.restart()
        self.processes.thaw(spared)

    def read_log(self):
        """The log is bounded, so a long test calls this now and then."""
        turns = self.tabq.json("log")
        twice = [
            id for id, count in Counter((turn["id"], turn["outcome"]) for turn in turns).items() if count > 1
        ]
        assert not twice, "logged twice"
        self._logged |= {turn["id"]: turn["outcome"] for turn in turns}

    def audit(self):
        """Checks every promise while no `tabq work` runs. Returns each item's outcome."""
        left = [each for each in self.processes.all() if each.role != "broker"]
        assert not left, f"still running: {left}"
        self.read_log()
        attempts, passed = self.ledger.read()
        items = self.items()
        commits = self.repo.commits() if self.repo.git("branch", "--list", "tabq/test") else []
        landed = {int(commit.trailers[0].removeprefix("test/")): commit for commit in commits}
        assert len(landed) == len(commits), "an item has landed twice"
        review = {entry["id"]: entry for entry in self.tabq.json("review")}
        tokens = self._tokens(["tabq/test"]) if landed else set()
        kept = self._tokens(self.repo.kept())
        outcomes = {}

        for id, kind in self.kinds.items():
            story = f"item {id}, which {kind}: {attempts[id]}, {review.get(id, {}).get('detail')}"
            assert all(attempt.runs <= 1 for attempt in attempts[id]), f"ran twice: {story}"
            # A retry runs nothing if the item turns out to have landed.
            last = next((attempt for attempt in reversed(attempts[id]) if attempt.runs), attempts[id][-1])
            if id in landed:
                assert (id, landed[id].id) in passed, f"landed without its check: {story}"
                assert landed[id].files == [f"item-{id}", *["shared"] * ("conflict" in kind)], story
                assert (id, last.token) in tokens, f"landed without its last attempt's work: {story}"
                assert review[id]["commit"] == landed[id].id, story
            if id not in self.removed:
                outcomes[id] = items[id]["outcome"] if id in items else self._logged.get(id)
                assert (id in items) != (id in self._logged), f"lost, or both queued and logged: {story}"
                assert (outcomes[id] == "ok") == (id not in items), story
                assert (outcomes[id] == "ok" and kind != "changes nothing") == (id in landed), story
                assert outcomes[id] != "ok" or last.runs, f"ok without a turn: {story}"
                assert review[id]["outcome"] == outcomes[id], story
                attempts[id][-1].outcome = outcomes[id]

            for attempt in attempts[id]:
                allowed = OUTCOMES[kind].union(*(EXCUSES[victim] for victim in attempt.kills))
                assert attempt.outcome in {*allowed, ""}, f"a false outcome: {story}"
                # Nothing can keep a file that had not reached the disk.
                if attempt.token and (attempt.synced or "power cut" not in attempt.kills):
                    assert (id, attempt.token) in tokens or (id, attempt.token) in kept, (
                        f"work is lost: {story}"
                    )
                    if attempt is last and id in items:
                        assert f"+{attempt.token}" in self.tabq.run("diff", id).stdout, (
                            f"not in diff: {story}"
                        )

        shared = self.repo.show("shared").split() if landed else []
        assert sorted(map(int, shared)) == sorted(id for id in landed if "conflict" in self.kinds[id])
        self.repo.git("fsck", "--strict", "--no-dangling")
        assert self.repo.fingerprint() == self._fingerprint
        return outcomes

    def _tokens(self, revisions):
        """The (id, token) of each file item-ID that those commits, or their ancestors, have changed."""
        patches = self.repo.git(
            "log", "--patch", "--format=", "--stdin", input="\n".join([*revisions, "^HEAD"])
        )
        found, id = set(), None
        for line in patches.splitlines():
            if line.startswith("+++ "):
                id = int(line.rpartition("-")[2]) if line.startswith("+++ b/item-") else None
            elif line.startswith("+"):
                found.add((id, line[1:]))
        return found

    def finish(self, **limits):
        """Retries what is set aside, with one worker so that nothing conflicts. All that can land must."""
        for item in self.items().values():
            self.retry(item)
        self.work(**limits)
        outcomes = self.audit()
        assert outcomes == {
            id: "ok" if "ok" in OUTCOMES[self.kinds[id]] else min(OUTCOMES[self.kinds[id]]) for id in outcomes
        }
        return outcomes
