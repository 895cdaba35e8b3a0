"""The bash profile, with a real bash."""

import pytest

from support.outcomes import all_ok, drained, stopped


@pytest.fixture
def shell(tabq, terminal):
    (tabq.home / ".bashrc").write_text("PROMPT_COMMAND='PS1=\"mine $? > \"'\n")
    user = terminal(tabq.argv("run", "--", "bash"))
    user.expect("mine 0 >")
    tabq.until_hold(None)
    return user


@pytest.mark.parametrize(
    "command", [["bash"], ["bash", "--norc"], ["bash", "--noprofile", "--login"]], ids=str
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
    tabq.start("run", "--", *command)
    assert drained(tabq) == all_ok(*texts)
    assert (tabq.cwd / "out").read_text().split() == ["1", "2", "3", "4", "五"]
    assert not list(tabq.home.iterdir())


def test_a_failure_stops_the_queue_and_the_users_prompt_sees_its_status(tabq, shell):
    tabq.add("(exit 3)")
    assert stopped(tabq) == "error"
    assert "exit status 3" in tabq.run("why").stdout
    shell.expect("mine 3 >")


def test_a_draft_holds_and_ctrl_c_at_the_prompt_is_no_bad_turn(tabq, shell):
    shell.type("echo mine")
    tabq.until_hold("draft")
    tabq.add("true")
    shell.type("\x03")
    assert drained(tabq) == all_ok("true")


def test_ctrl_c_in_a_command_interrupts_its_turn(tabq, shell):
    tabq.add("sh -c 'echo $((6 * 7)); exec sleep 600'")
    shell.expect("42")
    shell.type("\x03")
    assert stopped(tabq) == "interrupted"


def test_text_typed_ahead_during_a_command_is_a_draft(tabq, shell):
    tabq.add("read -r")
    tabq.add("true")
    shell.expect(b"133;C")
    shell.type("\rahead")
    tabq.until_hold("draft")
    assert tabq.texts() == ["true"]


def test_a_bang_cannot_be_prose(tabq, shell):
    tabq.add("!ls")
    assert stopped(tabq) == "error"
    assert b"!ls" not in shell.output


def test_a_nested_shell_ends_no_turn(tabq, shell):
    tabq.add("PS1='inner> ' bash --norc")
    shell.expect(b"133;C")
    since = shell.output.index(b"133;C") + 1
    shell.expect("inner>", since)
    shell.press("echo $((6 * 7))\r", "42")
    assert b"133;" not in shell.output[since:]
