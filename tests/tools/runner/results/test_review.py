"""review, diff, tail, retry and log."""

import subprocess

from support.process import Lines
from support.pty_user import Terminal
from support.work import CLAUDE


def test_the_review_has_every_item_with_those_that_need_you_first(tabq, morning, repo):
    landed, unchanged, failed = morning.work(
        ("printf '1\\n2\\n' > 'a b'; git mv README READ", "--check", "true"),
        "true",
        ("echo c > c", "--check", "echo it is wrong; false"),
        status=1,
    )
    review = tabq.json("review", "-t", "test", cwd=tabq.home)
    assert [item["id"] for item in review] == [failed, landed, unchanged]
    assert review[1] == {
        "agent": "sh",
        "model": None,
        "conversation": None,
        "denied": [],
        "id": landed,
        "text": "printf '1\\n2\\n' > 'a b'; git mv README READ",
        "outcome": "ok",
        "detail": "",
        "commit": repo.git("rev-parse", "tabq/test"),
        "files": ["README", "READ", "a b"],
        "insertions": 2,
        "deletions": 0,
        "usage": {"input_tokens": None, "output_tokens": None, "cost_usd": None},
    }
    assert (review[0]["outcome"], review[0]["commit"], review[0]["files"]) == ("check-failed", None, ["c"])
    assert "it is wrong" in review[0]["detail"]
    assert (review[2]["commit"], review[2]["files"], review[2]["detail"]) == (None, [], "changed nothing")

    text = tabq.run("review").stdout
    for words in ("it is wrong", "3 files +2 -0", "changed nothing", "passed", "2 ok, 1 check-failed"):
        assert words in text
    for advice in (f"tabq retry -t test {failed}", f"tabq reject -t test {landed}", "tabq accept"):
        assert advice in text
    assert "changed nothing" in tabq.run("log").stdout
    report = tabq.run("log", "--report").stdout
    for words in (
        "Landed: 1 commit, 3 files +2 -0",
        review[1]["commit"][:12],
        "changed nothing",
        "it is wrong",
    ):
        assert words in report


def test_a_tab_that_no_worker_has_served_has_nothing_to_review(tabq):
    id = tabq.add("later")
    assert tabq.json("review") == []
    assert "Nothing to merge" in tabq.run("accept").stdout
    tabq.run("diff", id, status=1)
    tabq.run("tail", id + 1, status=1)
    tabq.run("reject", id, status=4)
    tabq.run("reject", id + 1, status=1)


def test_unaccepted_items_outlast_the_log_and_the_rest_are_pruned(tabq, morning):
    kept, rejected = morning.work("echo a | tee a", "echo b > b")
    tabq.run("import", "--format", "text", "-", input="echo filler\n" * 1001)
    tabq.run("work", "--in-place", "-j", "4", "--", "sh", timeout=300)
    assert kept not in [turn["id"] for turn in tabq.json("log")]
    assert len(morning.review()) == 1003
    assert morning.unaccepted() == [kept, rejected]
    assert "echo a | tee a" in tabq.run("log", "--report").stdout
    assert "a\n" in tabq.run("tail", kept).stdout
    tabq.run("reject", rejected)
    tabq.run("accept")
    assert morning.review() == {}
    tabq.run("tail", kept, status=1)
    assert len(list(tabq.state_dir.glob("work/*/items/*.record"))) == 1000


def test_a_review_of_many_commits_takes_a_few_git_processes(tabq, morning, repo):
    morning.add_files("a")
    stream = "reset refs/heads/tabq/test\nfrom refs/heads/tabq/test^0\n"
    for id in range(2, 1201):
        stream += (
            "commit refs/heads/tabq/test\ncommitter A <a@example.com> now\n"
            f"data <<END\nItem\n\nTabq-Item: test/{id}\nEND\nM 644 inline f/{id}\ndata 2\nx\n\n"
        )
    repo.git("fast-import", "--quiet", "--date-format=now", input=stream)
    repo.commit({"mine": "1\n"})
    calls = tabq.home / "calls"
    review = tabq.json("review", env=morning.wrap_git(f'echo >> {calls}; exec $GIT "$@"'))
    assert [item["files"] for item in review[1:]] == [[f"f/{id}"] for id in range(2, 1201)]
    assert len(calls.read_text()) <= 15


def test_a_patch_applies_whatever_became_of_its_item(tabq, morning, repo):
    repo.git("config", "diff.noprefix", "true")
    repo.git("config", "color.ui", "always")
    tabq.run("set", "max_failures", "off")
    names = ["landed", "rejected", "aside", "skipped", "removed"]
    scripts = [f"printf '\\0%s' {name} > {name}" + "; false" * (n > 1) for n, name in enumerate(names)]
    ids = dict(zip(names, morning.work(*scripts, status=1), strict=True))
    tabq.run("reject", ids["rejected"])
    tabq.run("skip", ids["skipped"])
    tabq.run("rm", ids["removed"])
    for name, id in ids.items():
        repo.git("apply", input=tabq.run("diff", id, cwd=tabq.home).stdout)
        assert (repo.root / name).read_text() == "\0" + name


def test_diff_goes_through_the_pager_on_a_terminal(tabq, morning, repo):
    id, unchanged = morning.work("echo a > a", "true")
    repo.git("config", "core.pager", "sed s/^/paged:/")
    terminal = Terminal(tabq.argv("diff", id), env=tabq.env, cwd=tabq.cwd)
    try:
        terminal.expect("paged:+++ b/a")
    finally:
        terminal.close()
    done = tabq.run("diff", unchanged)
    assert (done.stdout, done.stderr) == ("", f"tabq: item {unchanged} changed nothing\n")


def test_a_running_item_shows_its_work_and_is_followed_to_its_end(tabq, repo, work_agent):
    gate = work_agent.gate()
    id = tabq.add(f"echo a > a; printf 'one\\033[2J\\n'; {gate.wait}; echo two", "--check", "echo fine")
    tail = tabq.start("tail", "-f", id, stdout=subprocess.PIPE)
    work = tabq.start("work", "--", "sh", stdout=subprocess.DEVNULL)
    gate.reached()
    assert "+++ b/a" in tabq.run("diff", id).stdout
    lines = Lines(tail.stdout)
    assert lines.next().startswith("> echo a")
    assert lines.next().rstrip() == "one\\x1b[2J"
    gate.release()
    assert (work.wait(30), tail.wait(30)) == (0, 0)
    rest = "\n".join(iter(lines.next, None))
    assert "two" in rest
    assert "[check] echo fine" in rest
    assert tabq.json("tail", id)["running"] is False
    assert repo.landed() == [id]
    tail.stdout.close()


def test_a_transcript_is_bounded_private_and_has_its_end(tabq, morning):
    [id] = morning.work("seq 600000")
    text = tabq.run("tail", id).stdout
    assert 500_000 < len(text) < 2_200_000
    assert "\n599999\n600000\n" in text
    assert len(tabq.run("tail", "-n", "2", id).stdout.splitlines()) == 2
    for path in [*tabq.state_dir.glob("work/*/items/*"), *tabq.state_dir.glob("work/*")]:
        assert path.stat().st_mode & 0o077 == 0, path


def test_retry_runs_an_item_afresh_unless_it_is_ok(tabq, morning, repo):
    flag = tabq.home / "flag"
    fine, aside, skipped = morning.work("echo a > a", *(f"cp {flag} {name}" for name in "bc"), status=1)
    tabq.run("skip", skipped)
    assert "tabq reject" in tabq.run("retry", fine, status=4).stderr
    tabq.run("retry", 99, status=4)
    flag.touch()
    for id in (aside, skipped):
        tabq.run("retry", id)
        tabq.run("retry", id, status=4)
    morning.work()
    assert repo.landed() == [fine, aside, skipped]
    assert morning.unaccepted() == [fine, aside, skipped]


def test_costs_and_denied_tools_are_shown_with_totals(tabq, morning):
    denied = 'tool("Bash", {"command": "rm -rf build"}, permission="denied")'
    a = tabq.add(f'open("a", "w").write("1"); {denied}; say("Done.")', "--check", "true")
    b = tabq.add('open("b", "w").write("1"); say("Done.")')
    tabq.run("work", *CLAUDE)
    review = morning.review()
    assert review[a]["usage"] == {"input_tokens": 222, "output_tokens": 10, "cost_usd": 0.5}
    assert review[a]["detail"] == "denied Bash: rm -rf build\nDone."
    assert "[tool] Bash: rm -rf build" in tabq.run("tail", a).stdout
    tabq.run("reject", b)
    for view in (["review"], ["log", "--report"]):
        text = tabq.run(*view).stdout
        for words in ("$0.50", "$0.25", "Used: $0.75, 333 tokens in, 15 tokens out.", "Bash: rm -rf build"):
            assert words in text


def test_the_report_outlives_commits_that_git_has_deleted(tabq, morning, repo):
    a, b = morning.add_files("a", "b")
    tabq.run("reject", a)
    [c] = morning.add_files("c")
    tabq.run("accept")
    repo.git("reflog", "expire", "--expire=all", "--all")
    repo.git("gc", "--quiet", "--prune=now")
    assert repo.git("rev-parse", "--short=12", "HEAD") in tabq.run("log", "--report").stdout
    assert "Landed: 2 commits, 2 files +2 -0" in tabq.run("log", "--report").stdout
    for id, name in ((a, "a"), (b, "b"), (c, "c")):
        assert f"+++ b/{name}" in tabq.run("diff", id).stdout


def test_each_items_agent_is_named_and_totals_say_what_they_lack(tabq, morning, claude):
    (by_shell,) = morning.add_files("a")
    entry = morning.review()[by_shell]
    assert (entry["agent"], entry["model"], entry["conversation"]) == ("sh", None, None)
    assert "By: sh.\n\n" in tabq.run("review").stdout
    tabq.add("A task")
    claude.work()
    shown = tabq.run("review").stdout
    assert f"claude, model fake-model, conversation {claude.conversation}" in shown
    assert "no cost reported for 1 item; no tokens reported for 1 item" in shown
    assert "tabq revise" in shown and "tabq open" in shown
