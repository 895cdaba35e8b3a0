"""The bash and zsh profiles, with the real shells."""

import pytest

from support.outcomes import all_ok, drained, stopped


@pytest.fixture
def start_shell(tabq, terminal):
    """Runs a shell whose user has a prompt that shows the last exit status, and returns its terminal."""
    (tabq.home / ".bashrc").write_text("PROMPT_COMMAND='PS1=\"mine $? > \"'\n")
    # The zsh user also has a ZDOTDIR, vi keys, a prompt at the right, and a theme that resets the prompt.
    folder = tabq.home / "zsh"
    folder.mkdir()
    tabq.env["ZDOTDIR"] = str(folder)
    (folder / ".zshenv").write_text("WORD=mine\n")
    (folder / ".zshrc").write_text(
        "bindkey -v\nRPS1='%~'\ntheme() { PS1=\"%F{red}top%f\n$WORD $? > \" }\nprecmd_functions=(theme)\n"
    )

    def start(name):
        user = terminal(tabq.argv("run", "--", name))
        user.expect("mine 0 >")
        tabq.until_hold(None)
        return user

    return start


@pytest.fixture
def bash(start_shell):
    return start_shell("bash")


@pytest.mark.parametrize(
    "command", ["bash", "bash --norc", "bash --noprofile --login", "zsh", "zsh -f", "zsh -l"]
)
def test_commands_run_one_at_a_prompt(tabq, command):
    texts = [
        "echo 1 >> out",
        "echo 2 >> out\nfor n in 3 4; do\n\techo $n >> out\ndone",
        "clear",
        "echo 五 >> out",
    ]
    for text in texts:
        tabq.add(text)
    tabq.start("run", "--", *command.split())
    assert drained(tabq) == all_ok(*texts)
    assert (tabq.cwd / "out").read_text().split() == ["1", "2", "3", "4", "五"]
    assert not list(tabq.home.iterdir())


@pytest.mark.parametrize(
    ("name", "failing"), [("bash", "(exit 3)"), ("zsh", "[[ $ZDOTDIR == ~/zsh ]] && (exit 3)")]
)
def test_a_failure_stops_the_queue_and_the_users_prompt_sees_its_status(tabq, start_shell, name, failing):
    shell = start_shell(name)
    tabq.add(failing)
    assert stopped(tabq) == "error"
    assert "exit status 3" in tabq.run("why").stdout
    shell.expect("mine 3 >")


def test_a_draft_holds_and_ctrl_c_at_the_prompt_is_no_bad_turn(tabq, bash):
    bash.type("echo mine")
    tabq.until_hold("draft")
    tabq.add("true")
    bash.type("\x03")
    assert drained(tabq) == all_ok("true")


def test_ctrl_c_in_a_command_interrupts_its_turn(tabq, bash):
    tabq.add("sh -c 'echo $((6 * 7)); exec sleep 600'")
    bash.expect("42")
    bash.type("\x03")
    assert stopped(tabq) == "interrupted"


def test_text_typed_ahead_during_a_command_is_a_draft(tabq, bash):
    tabq.add("read -r")
    tabq.add("true")
    bash.expect(b"133;C")
    bash.type("\rahead")
    tabq.until_hold("draft")
    assert tabq.texts() == ["true"]


def test_a_bang_cannot_be_prose(tabq, bash):
    tabq.add("!ls")
    assert stopped(tabq) == "error"
    assert b"!ls" not in bash.output


def test_a_draft_in_zsh_holds_through_a_resize(tabq, start_shell):
    shell = start_shell("zsh")
    shell.type("echo mine\x1b0")
    tabq.until_hold("draft")
    tabq.add("true")
    shell.resize(50, 18)
    tabq.run("wait", "--timeout", "700ms", status=3)
    shell.type("D")
    assert drained(tabq) == all_ok("true")


@pytest.mark.parametrize(
    ("name", "nested", "prompt"),
    [("bash", "PS1='inner> ' bash --norc", "inner>"), ("zsh", "zsh", "mine 0 >")],
)
def test_a_nested_shell_ends_no_turn(tabq, start_shell, name, nested, prompt):
    shell = start_shell(name)
    tabq.add(nested)
    shell.expect(b"133;C")
    since = shell.output.index(b"133;C") + 1
    shell.expect(prompt, since)
    shell.press("echo $((6 * 7))\r", "42")
    assert b"133;" not in shell.output[since:]
