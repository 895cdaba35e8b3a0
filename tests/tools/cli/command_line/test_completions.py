"""Completions, by pressing Tab in the real shells, and the man page, through man."""

import re
import subprocess

import pytest

# In each, Enter prints the line's words as the shell would pass them, and runs nothing.
SHELLS = {
    "bash": (
        "bash --noprofile --rcfile rc",
        """. /usr/share/bash-completion/bash_completion; source <(tabq completions bash)
        tabq() { printf '<%s>' "$@"; echo .; }; PS1='ready> '""",
    ),
    "zsh": (
        "ZDOTDIR=. zsh -d",
        """mkdir functions; tabq completions zsh > functions/_tabq; fpath=($PWD/functions $fpath)
        autoload compinit; compinit -u -D
        tabq() { printf '<%s>' "$@"; echo .; }; PS1='ready> '""",
    ),
    "fish": (
        "fish --no-config --init-command 'source rc'",
        """tabq completions fish | source; set fish_autosuggestion_enabled 0
        function tabq; printf '<%s>' $argv; echo .; end; function fish_prompt; echo 'ready> '; end""",
    ),
}

NASTY = 'it\'s $(touch x): "a\\b"!'
CASES = [
    ("unpa\t", "unpark"),
    ("help compl\t", "help", "completions"),
    ("add --fro\t", "add", "--front"),
    ("ls -t My\t", "ls", "-t", "My Web"),
    ("ls -t my\\ w\t", "ls", "-t", "My Web"),
    ("ls --tab=My\t", "ls", "--tab=My Web"),
    ("ls -t 界\t", "ls", "-t", "界面"),
    ("ls -t it\t", "ls", "-t", NASTY),
    ('ls -t "it\t', "ls", "-t", NASTY),
    ("ls -t 'it\t", "ls", "-t", NASTY),
    ("rm 1 \t", "rm", "1", "2"),
    ("edit -t 'My Web' \t", "edit", "-t", "My Web", "1"),
    ("set hold_on\tt\t", "set", "hold_on_question", "true"),
    ("broker sto\t", "broker", "stop"),
    ("add -f pla\t", "add", "-f", "plan.md"),
    ("add --file=pla\t", "add", "--file=plan.md"),
    ("run --profile cla\t-- whoam\t", "run", "--profile", "claude", "--", "whoami"),
    ("run --tab=x tabq unpa\t", "run", "--tab=x", "tabq", "unpark"),
]


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes(tabq, pane, shell):
    for tab in ("test", "test", "My Web", "界面", NASTY):
        tabq.add("some: text", "-t", tab)
    command, setup = SHELLS[shell]
    for name in ("rc", ".zshrc", "plan.md"):
        (tabq.cwd / name).write_text(setup)
    terminal = pane(command, rows=60)
    terminal.shows("ready>")
    for count, (typed, *words) in enumerate(CASES, 1):
        terminal.type(f"tabq {typed}\r")
        screen = terminal.until(lambda screen, count=count: screen.count(">.\nready>") == count)
        assert re.findall(r"^(<.*)\.$", screen, re.M)[-1] == "".join(f"<{word}>" for word in words)
    assert not (tabq.cwd / "x").exists()


def offered(tabq, *words):
    return [line.split("\t")[0] for line in tabq.run("__complete", "fish", *words).stdout.splitlines()[1:]]


def test_completing_starts_no_broker_and_makes_no_tab(tabq):
    requests = [("ls", "-t", ""), ("rm", ""), ("rm", "-t", "other", "")]
    assert [offered(tabq, *words) for words in requests] == [[], [], []]
    assert "countdown" in offered(tabq, "set", "")
    assert not tabq.state_dir.exists()

    tabq.add("x")
    assert [offered(tabq, *words) for words in requests] == [["test"], ["1"], []]
    assert [tab["tab"] for tab in tabq.json("status")] == ["test"]
    tabq.run("broker", "stop")
    assert [offered(tabq, *words) for words in requests] == [[], [], []]
    assert tabq.broker_pid() is None


def test_every_verb_and_option_is_completed_and_in_the_man_page(tabq):
    shown = subprocess.run(
        ["man", "--warnings", "-l", "-"],
        input=tabq.run("man").stdout,
        capture_output=True,
        text=True,
        env={**tabq.env, "MANWIDTH": "200"},
    )
    assert (shown.returncode, shown.stderr) == (0, "")
    assert "compose_key (ctrl-q)" in shown.stdout
    verbs = re.findall(r"^  (\w+) {2,}[A-Z]", tabq.run("--help").stdout, re.M)
    assert "completions" in verbs
    assert offered(tabq, "help", "") == verbs
    for verb in verbs:
        options, examples = tabq.run(verb, "--help").stdout.split("\nOptions:")[1].split("\nExamples:\n")
        names = re.findall(r"^  (?:-\w,| {3}) (--[\w-]+)", options, re.M)
        assert offered(tabq, verb, "-") == names
        section = shown.stdout.split(f" tabq {verb} [OPTIONS]")[1].split(" [OPTIONS]")[0]
        for text in names[:-1] + [example.strip() for example in examples.splitlines()]:
            assert text in section


def test_an_unknown_shell_is_named(tabq):
    assert '"tcsh"' in tabq.run("completions", "tcsh", status=2).stderr
