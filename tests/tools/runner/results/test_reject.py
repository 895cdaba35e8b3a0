import itertools
import signal
import subprocess

import pytest

from support.process import is_running


def test_later_commits_are_replayed_and_the_item_can_run_again(tabq, morning, repo):
    a, b, c = morning.work("echo a > a", "echo b > b", ("echo c > c", "--check", "test -f a"))
    repo.make_dirty()
    before = repo.fingerprint()
    facts = ["log", "-1", "--format=%an %ae %aI %B", "tabq/test"]
    last = repo.git(*facts)
    tabq.run("reject", b, cwd=tabq.home)
    assert (repo.landed(), morning.files(), repo.git(*facts)) == ([a, c], ["a", "c"], last)
    assert repo.fingerprint() == before
    review = morning.review()
    assert (review[b]["outcome"], review[b]["commit"], review[b]["files"]) == ("rejected", None, ["b"])
    assert review[c]["commit"] == repo.git("rev-parse", "tabq/test")
    assert [(turn["id"], turn["outcome"]) for turn in tabq.json("log")][-1] == (b, "rejected")
    assert "Landed: 2 commits" in tabq.run("log", "--report").stdout
    assert repo.show("b", *repo.kept()) == "b"
    assert "already" in tabq.run("reject", b).stderr

    tabq.run("retry", b)
    morning.work()
    assert repo.landed() == [a, c, b]
    assert morning.review()[b]["outcome"] == "ok"


def test_items_that_need_it_are_named_and_nothing_changes(tabq, morning, repo):
    ids = morning.work(
        "echo a > a",
        "echo more >> a",
        ("echo c > c", "--check", "cat a"),
        ("true", "--after", "1"),
        ("echo e > e", "--after", "4"),
        "echo f > f",
    )
    before = (repo.git("for-each-ref"), tabq.json("log"), morning.review())
    said = tabq.run("reject", ids[0], status=4).stderr
    for words in (
        "item 2 conflicts in a",
        "item 3 fails its check",
        "item 5 depends",
        "reject -t test 1 2 3 4 5`",
    ):
        assert words in said
    assert "item 6" not in said
    tabq.run("reject", ids[5], 99, status=1)
    assert (repo.git("for-each-ref"), tabq.json("log"), morning.review()) == before
    tabq.run("reject", *ids[:5])
    assert morning.files() == ["f"]


def test_a_check_runs_again_as_it_did_for_its_worker(tabq, morning, repo):
    repo.commit({"sub/file": "1\n"})
    repo.write({"ignored/secret": "1\n"})
    tabq.run("set", "copy", "ignored/secret")
    tabq.run("set", "setup", "touch made")
    a = tabq.add("echo a > a")
    check = 'test -f file && test -f made && test -f ../ignored/secret && test "$TABQ_ITEM" = 2'
    b = tabq.add("echo b > b", "--check", check)
    tabq.run("work", "--", "sh", cwd=repo.root / "sub")
    tabq.run("set", "setup", "echo no network; false")
    assert "no network" in tabq.run("reject", a, status=1).stderr
    tabq.run("set", "setup", "touch made")
    tabq.run("reject", a)
    assert repo.landed() == [b]


def test_a_running_dependent_is_in_the_way_and_another_item_is_not(tabq, morning, repo, work_agent):
    a, b = morning.add_files("a", "b")
    gate = work_agent.gate()
    c = tabq.add(f"echo c > c; {gate.wait}", "--after", a)
    work = tabq.start("work", "--", "sh", stdout=subprocess.DEVNULL)
    gate.reached()
    assert f"item {c} depends" in tabq.run("reject", a, status=4).stderr
    tabq.run("reject", b)
    gate.release()
    assert work.wait(30) == 0
    assert morning.files() == ["a", "c"]


def test_dependents_wait_again(tabq, morning, repo):
    a, b = morning.work("echo a > a", ("cp a b", "--after", "1"))
    c = tabq.add("cp a c", "--after", a)
    tabq.run("reject", a, b)
    tabq.run("retry", b)
    morning.work(status=1)
    assert repo.landed() == []
    tabq.run("retry", a)
    morning.work()
    assert sorted(repo.landed()) == [a, b, c]


def test_only_an_unaccepted_item_can_be_rejected(tabq, morning):
    accepted, aside = morning.work("echo a > a", "false", status=1)
    tabq.run("accept")
    assert "accepted already" in tabq.run("reject", accepted, status=4).stderr
    assert "tabq skip" in tabq.run("reject", aside, status=4).stderr


def test_ctrl_c_ends_the_check_and_changes_nothing(tabq, morning, repo, work_agent):
    gate = work_agent.gate()
    ids = morning.work("echo a > a", ("echo b > b", "--check", f"test -f a || {{ {gate.wait}; }}"))
    reject = tabq.start("reject", ids[0], stderr=subprocess.DEVNULL)
    check = gate.reached()
    reject.send_signal(signal.SIGINT)
    assert reject.wait(30) == 1
    assert not is_running(check)
    assert morning.unaccepted() == repo.landed() == ids


@pytest.mark.parametrize("next_verb", [["log"], ["work", "--", "sh"]])
def test_a_kill_after_any_step_leaves_all_or_nothing(tabq, morning, repo, next_verb):
    a, b, c = morning.add_files("a", "b", "c")
    calls = tabq.home / "calls"
    for step in itertools.count(1):
        calls.write_text("")
        kill = f'$GIT "$@"; s=$?; echo >> {calls}; [ $(wc -l < {calls}) != {step} ] || kill -9 $PPID; exit $s'
        assert tabq.run("reject", a, b, env=morning.wrap_git(kill), status=None).returncode == -signal.SIGKILL
        if repo.landed() != [a, b, c]:
            break
        assert morning.unaccepted() == [a, b, c]
    tabq.run(*next_verb)
    assert repo.landed() == [c]
    assert all(f"+++ b/{name}" in tabq.run("diff", id).stdout for id, name in ((a, "a"), (b, "b")))
    assert [turn["id"] for turn in tabq.json("log") if turn["outcome"] == "rejected"] == [a, b]
    assert [item["outcome"] for item in morning.review().values()] == ["rejected", "rejected", "ok"]
