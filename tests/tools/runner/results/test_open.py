"""`tabq open`, and `tabq retry --check-only`, which lands what was left there."""

import os
import signal
import subprocess
from pathlib import Path

import pytest

from support.process import TIMEOUT_S, eventually, is_running, kill_and_wait
from support.pty_user import Terminal
from support.work import why_set_aside


def edit(tabq, id, script, *options):
    """Opens the item in a shell that runs the script."""
    return tabq.run("open", id, *options, input=script)


def open_in_terminal(tabq, id):
    return Terminal(tabq.argv("open", id), env=tabq.env | {"SHELL": "/bin/bash"}, cwd=tabq.cwd)


def test_a_person_mends_an_item_in_a_terminal_and_lands_it(tabq, morning, repo):
    (id,) = morning.work(("echo bad > a", "--check", "grep good a"), status=1)
    repo.make_dirty()
    before = repo.fingerprint()
    assert "check-failed" in tabq.run("retry", id, "--check-only", status=1).stderr
    assert why_set_aside(tabq, id)[0] == "check-failed"
    with open_in_terminal(tabq, id) as user:
        user.press("cat a\n", "bad")
        user.press("sh -c 'echo $((6 * 7)); exec sleep 100'\n", "42")
        user.type("\x03")
        user.press("echo good >> a; exit\n", "--check-only")
        assert user.process.wait(TIMEOUT_S) == 0
    assert "+bad\n+good" in tabq.run("diff", id).stdout

    tabq.run("pause")
    assert "landed" in tabq.run("retry", id, "--check-only").stdout
    assert (repo.landed(), repo.show("a"), tabq.texts()) == ([id], "bad\ngood", [])
    assert morning.review()[id]["outcome"] == "ok"
    assert "no newer work" in tabq.run("retry", id, "--check-only").stderr
    assert repo.fingerprint() == before


def test_changes_to_a_landed_item_replace_its_commit(tabq, morning, repo):
    a, b = morning.work(("echo a > a", "--check", "test ! -e bad"), "echo b > b")
    old = morning.commit(a)
    assert "--check-only" not in edit(tabq, a, "true").stderr
    assert repo.kept() == []
    edit(tabq, a, "echo one >> a; git commit -qam Mine")
    edit(tabq, a, "echo two >> a; touch bad")
    assert "+a\n+one\n+two" in tabq.run("diff", a).stdout
    assert "have not landed" in morning.review()[a]["detail"]

    tabq.run("retry", a, "--check-only", status=1)
    assert (why_set_aside(tabq, a)[0], morning.commit(a)) == ("check-failed", old)
    edit(tabq, a, "rm bad")
    # With no text to send, a worker only checks it too.
    tabq.run("retry", a)
    tabq.run("work", "--", "false")
    assert (repo.landed(), repo.show("a")) == ([a, b], "a\none\ntwo")
    assert repo.commits()[0].subject == "echo a > a"


@pytest.mark.parametrize("end", ["hang-up", "kill", "kill of both"])
def test_what_is_left_survives_and_workers_keep_out(tabq, morning, repo, end):
    (id,) = morning.work("echo a > a; false", status=1)
    with open_in_terminal(tabq, id) as user:
        user.press("echo mine >> a; echo $$ > ~/shell; echo $((6 * 7))\n", "42")
        shell = int((tabq.home / "shell").read_text())
        morning.add_files("b")
        assert "+a\n+mine" in tabq.run("diff", id).stdout
        assert "tabq open" in tabq.run("drop", "-t", "test", status=4).stderr
        user.press("echo last >> a; echo $((7 * 7))\n", "49")
        # bash overlooks a SIGHUP that comes just before it waits for a key, until the next key.
        eventually(lambda: "State:\tS" in Path(f"/proc/{shell}/status").read_text())
        if end == "kill of both":
            user.process.send_signal(signal.SIGSTOP)
            kill_and_wait(shell)
        user.process.send_signal(signal.SIGHUP if end == "hang-up" else signal.SIGKILL)
        user.process.wait(TIMEOUT_S)
        eventually(lambda: not is_running(shell))
    morning.add_files("c")
    assert "+a\n+mine\n+last" in tabq.run("diff", id).stdout
    assert edit(tabq, id, "cat a c").stdout == "a\nmine\nlast\nc\n"


def test_a_program_that_is_left_running_keeps_the_workspace(tabq, morning, repo, work_agent):
    (id,) = morning.work("echo a > a; false", status=1)
    gate = work_agent.gate()
    editor = f"sh -c '{gate.wait}; echo late >> a' > /dev/null 2>&1 &"
    where = edit(tabq, id, f"pwd; {editor}").stdout
    pid = gate.reached()
    morning.add_files("b")
    assert edit(tabq, id, "pwd").stdout == where
    gate.release()
    eventually(lambda: not is_running(pid))
    tabq.run("retry", id, "--check-only")
    assert repo.show("a") == "a\nlate"


def test_check_only_works_from_inside(tabq, morning, repo):
    (id,) = morning.work("echo 'Which?'", status=1)
    assert "no work" in tabq.run("retry", id, "--check-only", status=4).stderr
    edit(tabq, id, "echo a > a; tabq retry $TABQ_ITEM --check-only")
    assert repo.landed() == [id]
    assert "not landed" not in tabq.run("review").stdout


def test_a_person_resolves_a_conflict_and_markers_never_land(tabq, morning, repo):
    (a,) = morning.work("echo mine > README; false", status=1)
    (b,) = morning.work("echo theirs > README")
    for script in ("true", "touch c; git rebase --abort", "touch d"):
        assert "conflicts" in edit(tabq, a, script).stderr
        tabq.run("retry", a, "--check-only", status=1)
        assert (why_set_aside(tabq, a)[0], repo.landed()) == ("conflict", [b])
    assert "<<<<<<<" in edit(tabq, a, "cat README; echo both > README").stdout
    tabq.run("retry", a, "--check-only")
    assert (repo.landed(), repo.show("README")) == ([b, a], "both")
    assert "d" in morning.files()


def test_a_stash_is_kept_and_an_item_can_be_emptied(tabq, morning, repo):
    (id,) = morning.add_files("a")
    edit(tabq, id, "echo stashed > a; git stash -q; rm a")
    assert "stashed" in repo.git("log", "--patch", *repo.kept())
    assert "changes nothing" in tabq.run("retry", id, "--check-only").stdout
    assert repo.landed() == []


def test_it_opens_the_conversation_with_the_workers_command(tabq, claude):
    id = tabq.add("First task")
    claude.work()
    tabq.run("open", id)
    (where, _), (again, arguments) = claude.starts()
    assert where == again and "--model m" in arguments and f"--resume={claude.conversation}" in arguments
    assert edit(tabq, id, "cat turns", "--shell").stdout == "turn\nturn\n"


def test_check_only_waits_for_a_rejected_dependency(tabq, morning, repo):
    a, b = morning.work("touch a", ("touch b", "--after", "1"))
    tabq.run("reject", a, b)
    assert "depends on item 1" in tabq.run("retry", b, "--check-only", status=4).stderr
    for id in (a, b):
        tabq.run("retry", id, "--check-only")
    assert repo.landed() == [a, b]


def test_ctrl_c_ends_the_check_and_sets_the_item_aside(tabq, morning, repo, work_agent):
    (id,) = morning.work("touch a; false", status=1)
    gate = work_agent.gate()
    tabq.run("edit", id, "--check", gate.wait)
    command = tabq.start("retry", id, "--check-only", stderr=subprocess.DEVNULL)
    check = gate.reached()
    assert [worker["item"] for worker in tabq.json("ls")["workers"]] == [id]
    os.killpg(command.pid, signal.SIGINT)
    assert command.wait(TIMEOUT_S) == 1
    assert not is_running(check)
    assert (why_set_aside(tabq, id)[0], repo.landed()) == ("interrupted", [])


def test_a_subfolder_and_in_place(tabq, repo):
    repo.commit({"sub/file": ""})
    check = ("--check", "grep good a")
    ids = []
    for options in ((), ("--in-place",)):
        ids.append(tabq.add("echo bad > a", *check))
        tabq.run("work", *options, "--", "sh", cwd=repo.root / "sub", status=1)
    for id in ids:
        edit(tabq, id, "echo good > a")
        tabq.run("retry", id, "--check-only")
    assert (repo.show("sub/a"), (repo.root / "sub/a").read_text()) == ("good", "good\n")
