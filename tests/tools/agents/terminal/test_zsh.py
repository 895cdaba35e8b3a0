"""The zsh profile, with a real zsh."""

import pytest

from support.outcomes import all_ok, drained, stopped


@pytest.fixture
def shell(tabq, terminal):
    """Its owner has a ZDOTDIR, vi keys, a prompt at the right, and a theme that sets the prompt each time."""
    folder = tabq.home / "zsh"
    folder.mkdir()
    tabq.env["ZDOTDIR"] = str(folder)
    (folder / ".zshenv").write_text("WORD=mine\n")
    (folder / ".zshrc").write_text(
        "bindkey -v\nRPS1='%~'\ntheme() { PS1=\"%F{red}top%f\n$WORD $? > \" }\nprecmd_functions=(theme)\n"
    )
    user = terminal(tabq.argv("run", "--", "zsh"))
    user.expect("mine 0 >")
    tabq.until_hold(None)
    return user


@pytest.mark.parametrize("command", [["zsh"], ["zsh", "-f"], ["zsh", "-l"]], ids=str)
def test_commands_run_one_at_a_prompt(tabq, command):
    texts = ["echo 1 >> out", "echo 2 >> out\nfor n in 3 4; do\n\techo $n >> out\ndone", "echo 五 >> out"]
    for text in texts:
        tabq.add(text)
    tabq.start("run", "--", *command)
    assert drained(tabq) == all_ok(*texts)
    assert (tabq.cwd / "out").read_text().split() == ["1", "2", "3", "4", "五"]
    assert not list(tabq.home.iterdir())


def test_a_failure_stops_the_queue_and_the_users_prompt_sees_its_status(tabq, shell):
    tabq.add("[[ $ZDOTDIR == ~/zsh ]] && (exit 3)")
    assert stopped(tabq) == "error"
    assert "exit status 3" in tabq.run("why").stdout
    shell.expect("mine 3 >")


def test_a_draft_holds_through_a_resize(tabq, shell):
    shell.type("echo mine\x1b0")
    tabq.until_hold("draft")
    tabq.add("true")
    shell.resize(50, 18)
    tabq.run("wait", "--timeout", "700ms", status=3)
    shell.type("D")
    assert drained(tabq) == all_ok("true")


def test_a_nested_shell_ends_no_turn(tabq, shell):
    tabq.add("zsh")
    shell.expect(b"133;C")
    since = shell.output.index(b"133;C") + 1
    shell.expect("mine 0 >", since)
    shell.press("echo $((6 * 7))\r", "42")
    assert b"133;" not in shell.output[since:]
