"""The items of these tests, and a record outside tabq of what they did and what was done to them.

Each line of the file is an item's id, or 0 for all, and then one of these:

    added            It is in the queue. A worker may have been quicker than this line.
    ran              Its first turn began.
    wrote TOKEN      Its agent has put TOKEN, which no other attempt has, in the file item-ID.
    synced TOKEN     The same, and that file is on disk.
    passed COMMIT    Its check passed, on files that were just as that commit has them.
    killed VICTIM    Written before the kill.
    retried OUTCOME  Written before the retry.
"""

import shlex
from collections import defaultdict
from dataclasses import dataclass, field

from support.work import task

# What each kind of item may end as when nothing is killed.
OUTCOMES = {
    "adds": {"ok"},
    "resolves a conflict": {"ok", "conflict"},
    "leaves a conflict": {"ok", "conflict"},
    "fails its check": {"check-failed"},
    "fails": {"error"},
    "changes nothing": {"ok"},
}
# The further outcomes that each victim's death may cause.
EXCUSES = {
    "agent": {"exited", "conflict"},
    "check": {"check-failed", "error"},
    "git": {"error"},
    "worker": {"exited"},
    "supervisor": {"interrupted", "conflict"},
    "command": {"exited"},
    "command and broker": {"exited"},
    "power cut": {"exited"},
    "broker": set(),
    # An outcome that is not yet in the journal is lost with them.
    "segments": {"exited"},
}


@dataclass
class Attempt:
    """What happened to an item between two retries."""

    runs: int = 0
    token: str = ""
    synced: bool = False
    kills: set = field(default_factory=set)
    outcome: str = ""  # Once it is retried.


class Ledger:
    def __init__(self, path):
        self._path = path
        path.touch()

    def note(self, id, *words):
        with open(self._path, "a") as file:
            print(id, *words, file=file)

    def _note_in_shell(self, words):
        return f"echo $TABQ_ITEM {words} >> {shlex.quote(str(self._path))}"

    def text(self, kind, syncs=True, turn=":", conflict=":"):
        """An item's text. `turn` and `conflict` are shell code for the end of those turns."""
        first = [self._note_in_shell("ran"), "read -r token < /proc/sys/kernel/random/uuid"]
        if kind != "changes nothing":
            first += ["echo $token > item-$TABQ_ITEM", self._note_in_shell("wrote $token")]
        if kind != "changes nothing" and syncs:
            # The old time tells SimulatedDisks that the file is on disk.
            first += [
                "touch -d @1 item-$TABQ_ITEM && sync item-$TABQ_ITEM . && "
                + self._note_in_shell("synced $token")
            ]
        first += ["echo $TABQ_ITEM >> shared"] * ("conflict" in kind) + ["touch bad"] * (
            kind == "fails its check"
        )
        first += [turn, "exit 1" if kind == "fails" else "exit 0"]
        resolution = "sed -i '/^[<=>|]\\{7\\}/d' shared" if kind == "resolves a conflict" else ":"
        return task(f"An item that {kind}", "\n".join(first), conflict=f"{resolution}\n{conflict}")

    def check(self, before=":"):
        return " && ".join(
            [
                f"{{ {before}; }}",
                "test ! -e bad -a -s README",
                'status=$(git status --porcelain) && test -z "$status"',
                "commit=$(git rev-parse HEAD)",
                self._note_in_shell("passed $commit"),
            ]
        )

    def read(self):
        """Returns each item's attempts, and the (id, commit) of each check that passed."""
        attempts, passed = defaultdict(lambda: [Attempt()]), set()
        for line in self._path.read_text().splitlines():
            number, event, value = [*line.split(" ", 2), ""][:3]
            id = int(number)
            if event == "added":
                attempts.setdefault(id, [Attempt()])
            elif event == "killed":
                for each in [attempts[id]] if id else attempts.values():
                    each[-1].kills.add(value)
            elif event == "ran":
                attempts[id][-1].runs += 1
            elif event in ("wrote", "synced"):
                attempts[id][-1].token, attempts[id][-1].synced = value, event == "synced"
            elif event == "passed":
                passed.add((id, value))
            elif event == "retried":
                attempts[id][-1].outcome = value
                attempts[id].append(Attempt())
        return attempts, passed
