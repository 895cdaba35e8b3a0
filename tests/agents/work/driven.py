"""Each real agent with its driver, as a user would give it to `tabq work`."""

from dataclasses import dataclass
from pathlib import Path

import pytest

WORK_S = 500  # For a whole run of `tabq work`.
CLAUDE = ("claude", "--permission-mode", "acceptEdits", "--allowedTools", "Bash(tee *)")
CODEX = ("codex", "--sandbox", "workspace-write")
# pi never asks by itself.
PI = ("pi", "--extension", str(Path(__file__).with_name("pi_asks.mjs")))
ASKED = "python3 -c pass"  # Each agent asks before it runs this.


@dataclass(frozen=True)
class Driven:
    """The command may edit files, and asks before it runs a shell command."""

    driver: str
    command: tuple[str, ...]
    model: str  # The start of its name.
    reports: tuple[str, ...]  # Which of the figures in `usage`.

    @property
    def agent(self):
        return self.command[0]

    @property
    def in_terminal(self):
        return self.driver == "terminal"

    def __str__(self):
        return f"{self.agent}-{self.driver}"

    def work(self, *options):
        """The arguments of tabq. Every driver but `terminal` is left to be guessed."""
        return [
            "work",
            *options,
            *(["--driver", "terminal"] if self.in_terminal else []),
            "--",
            *self.command,
        ]


TOKENS = ("input_tokens", "output_tokens")
ALL = [
    Driven("claude", CLAUDE, "claude-", (*TOKENS, "cost_usd")),
    Driven("codex", CODEX, "mock-model", TOKENS),
    Driven("acp", ("gemini", "--approval-mode", "auto_edit"), "gemini-2.5-flash", TOKENS),
    Driven("acp", ("opencode",), "mock/mock-model", TOKENS),
    Driven("pi", PI, "mock/mock-model", TOKENS),
    Driven("terminal", CLAUDE, "mock", TOKENS),
    Driven("terminal", CODEX, "mock-model", TOKENS),
]
BY_NAME = {str(each): each for each in ALL}


def only(*names):
    """Limits a test to those of ALL, by names such as "gemini-acp"."""
    return pytest.mark.parametrize("driven", [BY_NAME[name] for name in names], ids=str)


by_protocol = only(*(str(each) for each in ALL if not each.in_terminal))


def results(project):
    """Each item's entry in `review`, by its id."""
    return {entry["id"]: entry for entry in project.json("review")}
