"""Under bash and zsh an outcome is the command's own, whatever it prints or does to the prompt."""

import os

import pytest

from support.outcomes import all_ok, drained, stopped

SESSION = "\x1b]133;C\aout\n\x1b]133;D;0\a$ \x1b]133;B\a"
REPORTS = "\x1b]7501;?\a\x1b]7501;state=done\a\x1b]1337;SetAgentStatus=finished\a"


@pytest.fixture(params=["bash", "zsh"])
def shell(request):
    return request.param


def start(tabq, terminal, *command):
    user = terminal(tabq.argv("run", "--", *command))
    tabq.until_hold(None)
    return user


def assert_outcomes_are_true(tabq, *before):
    for text in (*before, "true", "(exit 3)"):
        tabq.add(text)
    assert stopped(tabq) == "error"
    assert [(turn["text"], turn["outcome"]) for turn in tabq.json("log")] == all_ok(*before, "true")
    assert "exit status 3" in tabq.run("why").stdout
    tabq.run("skip")
    tabq.until_hold(None)


def assert_printing_ends_no_turn(tabq, user, command):
    tabq.add(f"{command}; echo $((6 * 7))th; read x; echo $x > read; false")
    tabq.add("echo next")
    user.expect("42th")
    tabq.run("wait", "--timeout", "700ms", status=3)
    user.type("mine\r")
    assert stopped(tabq) == "error"
    assert (tabq.cwd / "read").read_text() == "mine\n"
    assert tabq.texts()[1:] == ["echo next"]


@pytest.mark.parametrize("printed", [SESSION, REPORTS], ids=["marks", "reports"])
def test_signals_in_a_printed_file_end_no_turn(tabq, terminal, shell, printed):
    (tabq.cwd / "s.log").write_text(printed)
    assert_printing_ends_no_turn(tabq, start(tabq, terminal, shell), "cat s.log")


def test_a_recording_of_this_very_run_ends_no_turn(tabq, terminal, shell):
    user = start(tabq, terminal, shell)
    tabq.add("true")
    drained(tabq)
    (tabq.cwd / "s.log").write_bytes(user.output)
    assert_printing_ends_no_turn(tabq, user, "cat s.log")


def test_printing_the_prompt_ends_no_turn(tabq, terminal):
    assert_printing_ends_no_turn(tabq, start(tabq, terminal, "bash"), 'echo -e "$PS1" "${PS1@P}"')


BASHRCS = [
    'PROMPT_COMMAND="history -a; $PROMPT_COMMAND"',
    "PROMPT_COMMAND='history -a'; PS1='$ '",
    "theme() { PS1='> '; }; PROMPT_COMMAND=\"$PROMPT_COMMAND; theme\"",
    "theme() { PS1='> '; }; PROMPT_COMMAND+=(theme)",
    "theme() { PS1='> '; }; PROMPT_COMMAND=(theme); PS0=",
    "set -u; unset PROMPT_COMMAND PS0; PS1='$ '",
    "shopt -u promptvars; PS1='$ '",
    "PS1='$ '; readonly PROMPT_COMMAND",
]
ZSHRCS = [
    "theme() { PS1='> ' }; precmd_functions=(theme); preexec_functions=()",
    "theme() { PS1='> ' }; precmd_functions+=(theme)",
    "precmd() { true; PS1='> ' }; setopt ksh_arrays no_unset",
    "zle-line-init() { PS1='vi> '; zle reset-prompt }; zle -N zle-line-init",
]


@pytest.mark.parametrize(("shell", "rc"), [("bash", rc) for rc in BASHRCS] + [("zsh", rc) for rc in ZSHRCS])
def test_a_start_up_file_may_rewrite_the_prompt_again_and_again(tabq, terminal, shell, rc):
    (tabq.home / f".{shell}rc").write_text(rc + "\n")
    start(tabq, terminal, shell)
    assert_outcomes_are_true(tabq, f"source ~/.{shell}rc", f". ~/.{shell}rc")


@pytest.mark.parametrize(
    "items",
    [["unset PROMPT_COMMAND", "PS1='$ '"], ["theme() { PS1='> '; }; PROMPT_COMMAND+=(theme)"]],
    ids=["removed", "appended"],
)
def test_an_item_may_rewrite_the_prompt(tabq, terminal, items):
    start(tabq, terminal, "bash")
    assert_outcomes_are_true(tabq, *items)


@pytest.mark.parametrize("options", [["-l"], ["--login", "-i"], ["--rcfile", "own rc"]], ids=str)
def test_other_start_up_files_may_replace_the_prompt_command(tabq, terminal, options):
    for path in (tabq.home / ".profile", tabq.cwd / "own rc"):
        path.write_text(f"PROMPT_COMMAND='history -a'; FROM='{path.name}'\n")
    start(tabq, terminal, "bash", *options)
    assert_outcomes_are_true(
        tabq, 'echo "$FROM $HISTFILE $ENV$POSIXLY_CORRECT$(shopt -qo posix; echo $?)" > out'
    )
    name = "own rc" if "--rcfile" in options else ".profile"
    assert (tabq.cwd / "out").read_text() == f"{name} {tabq.home}/.bash_history 1\n"


def test_a_shell_that_has_replaced_itself_waits_for_the_user(tabq, terminal, shell):
    (tabq.home / ".zshrc").touch()
    start(tabq, terminal, shell)
    tabq.add(f"exec {shell}")
    tabq.until_hold("dialog")


@pytest.mark.parametrize(("shell", "read"), [("bash", "read -e x"), ("zsh", "vared -c x")])
def test_a_line_that_a_command_reads_ends_no_turn(tabq, terminal, shell, read):
    user = start(tabq, terminal, shell)
    tabq.add(f"{read}; (exit $x)")
    tabq.until_hold("dialog")
    user.type("3\r")
    assert stopped(tabq) == "error"
    assert "exit status 3" in tabq.run("why").stdout


def test_a_sourced_file_gives_its_own_status(tabq, terminal, shell):
    (tabq.cwd / "script").write_text("return 3\n")
    start(tabq, terminal, shell)
    tabq.add(". ./script")
    assert stopped(tabq) == "error"


def test_a_background_job_that_writes_at_the_prompt_holds_nothing(tabq, terminal, shell):
    os.mkfifo(tabq.cwd / "gate")
    user = start(tabq, terminal, shell)
    tabq.add("cat gate &")
    drained(tabq)
    (tabq.cwd / "gate").write_text("listening on port 80\n")
    user.expect("listening on port 80")
    tabq.add("true")
    assert drained(tabq) == all_ok("cat gate &", "true")


def test_text_that_zsh_puts_at_its_prompt_is_a_draft(tabq, terminal):
    start(tabq, terminal, "zsh")
    tabq.add("print -z 'echo mine'")
    tabq.add("true")
    tabq.until_hold("draft")
    tabq.run("wait", "--timeout", "500ms", status=3)


def test_a_profile_with_marks_of_its_own_still_works(tabq, terminal):
    (tabq.config.parent / "profiles").mkdir()
    (tabq.config.parent / "profiles" / "bash.toml").write_text(
        r"""launch.files.bashrc = '''
PROMPT_COMMAND='printf "\e]133;D;%s\a" $?'; PS0='\e]133;C\a'; PS1='$ \[\e]133;B\a\]'
'''"""
    )
    start(tabq, terminal, "bash")
    assert_outcomes_are_true(tabq)
