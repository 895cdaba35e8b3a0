import pytest

from support.process import TIMEOUT_S
from support.work import ended, why_set_aside


def test_the_result_replaces_the_commit_and_later_ones_are_checked_again(tabq, morning, repo):
    note = "git rev-parse HEAD >> ~/checked"
    ids = morning.work(
        "echo a > a",
        ("echo b > b; echo gone > gone", "--check", note, "--if", "test ! -e ~/checked"),
        ("cp b c", "--after", "2", "--check", f"test -f b && {note}"),
    )
    before = repo.commits()
    repo.make_dirty()
    files = repo.fingerprint()
    tabq.run("revise", ids[1], "echo more >> b; rm gone")
    assert "revise: echo more" in tabq.run("ls").stdout
    assert morning.commit(ids[1]) == before[1].id
    assert "+gone" in tabq.run("diff", ids[1]).stdout

    morning.work()
    after = repo.commits()
    assert [(each.subject, each.trailers) for each in after] == [
        (each.subject, each.trailers) for each in before
    ]
    assert (after[0].id, after[1].files, repo.show("b")) == (before[0].id, ["b"], "b\nmore")
    assert (tabq.home / "checked").read_text().split()[2:] == [after[1].id, after[2].id]
    assert [morning.commit(id) for id in ids] == [each.id for each in after]
    assert "+more" in tabq.run("diff", ids[1]).stdout
    assert [repo.git("rev-parse", ref) for ref in repo.kept()] == [before[1].id]
    assert "Landed: 3 commits" in tabq.run("log", "--report").stdout
    assert "not landed" not in tabq.run("review").stdout
    assert repo.fingerprint() == files

    tabq.run("accept")
    assert "accepted already" in tabq.run("revise", ids[1], "true", status=4).stderr


def test_an_agent_that_cannot_resume_is_told_all_that_was_said(tabq, reviser, repo):
    tabq.run("set", "prefix", "Be brief.")
    id = tabq.add("Paint it. do: echo 'Which colour?'")
    reviser.work(status=1)
    assert why_set_aside(tabq, id)[0] == "blocked"
    tabq.run("revise", id, "Blue. do: echo blue > paint")
    reviser.work()
    tabq.run("revise", id, "Twice.")
    assert "together" in tabq.run("revise", id, "-", input="do: echo blue >> paint").stdout
    reviser.work()
    said = ["Paint it.", "Which colour?", "Blue.", "Be brief.\n\nTwice.\n\ndo: echo blue >> paint"]
    assert sorted(said, key=reviser.prompt().index) == said
    assert (repo.landed(), repo.show("paint")) == ([id], "blue\nblue")


def test_the_same_agent_resumes_in_the_same_workspace_and_usage_adds_up(tabq, morning, claude, reviser, repo):
    id = tabq.add("First task")
    claude.work()
    first = morning.review()[id]
    assert (first["agent"], first["model"], first["conversation"]) == (
        "claude",
        "fake-model",
        claude.conversation,
    )
    tabq.run("revise", id, "Then this")
    claude.work()
    (where, fresh), (again, resumed) = claude.starts()
    assert where == again and "--resume" not in fresh and f"--resume={claude.conversation}" in resumed
    assert claude.prompts() == "First taskThen this"
    usage = morning.review()[id]["usage"]
    assert usage["output_tokens"] > first["usage"]["output_tokens"]
    assert (repo.landed(), repo.show("turns")) == ([id], "turn\nturn")

    tabq.run("revise", id, "do: echo other >> turns")
    reviser.work()
    last = morning.review()[id]
    assert (last["agent"], last["model"], last["conversation"], last["usage"]) == (
        "reviser",
        None,
        None,
        usage,
    )
    tabq.run("revise", id, "Once more")
    claude.work()
    assert "--resume" not in claude.starts()[-1][1]


def test_a_conversation_in_another_workspace_is_told_so(tabq, claude, work_agent):
    id = tabq.add("First task")
    claude.work()
    gate = work_agent.gate()
    tabq.add(gate.wait)
    other = tabq.start("work", "--", "sh")
    gate.reached()
    tabq.run("revise", id, "Then this")
    claude.work()
    (where, _), (again, _) = claude.starts()
    assert f"now in {again}. Do not touch {where} " in claude.prompts()
    gate.release()
    assert other.wait(TIMEOUT_S) == 0


@pytest.mark.parametrize("verb", ["skip", "rm"])
def test_after_a_failure_the_old_commit_stands(tabq, morning, repo, verb):
    (id,) = morning.work(("echo good > a", "--check", "grep good a"))
    old = morning.commit(id)
    tabq.run("revise", id, "echo bad > a")
    morning.work(status=1)
    entry = morning.review()[id]
    assert (entry["outcome"], entry["commit"]) == ("check-failed", old)
    assert "+bad" in tabq.run("diff", id).stdout
    assert all("its earlier result stands" in tabq.run(view).stdout for view in ("ls", "review"))
    assert "skip" in tabq.run("reject", id, status=4).stderr

    tabq.run(verb, id)
    entry = morning.review()[id]
    assert (entry["outcome"], entry["commit"], ended(tabq, id)["outcome"]) == ("ok", old, "ok")
    assert "+good" in tabq.run("diff", id).stdout
    assert repo.show("a", *repo.kept()) == "bad"
    (dependent,) = morning.work(("cp a b", "--after", str(id)))
    tabq.run("reject", id, dependent)
    assert repo.landed() == []


def test_a_cancelled_one_goes_on_from_its_work(tabq, morning, repo, work_agent):
    (id,) = morning.add_files("a")
    old = morning.commit(id)
    gate = work_agent.gate()
    tabq.run("revise", id, f"echo half >> a; {gate.wait}")
    work = tabq.start("work", "--", "sh")
    gate.reached()
    assert "+half" in tabq.run("diff", id).stdout
    for verb in (
        ("revise", id, "true"),
        ("open", id),
        ("retry", id, "--check-only"),
        ("reject", id),
        ("accept",),
    ):
        tabq.run(*verb, status=4)
    tabq.run("cancel", id)
    assert (work.wait(TIMEOUT_S), morning.commit(id)) == (1, old)
    tabq.run("revise", id, "echo rest >> a")
    morning.work()
    assert (repo.landed(), repo.show("a")) == ([id], "a\nhalf\nrest")


def test_others_land_and_are_rejected_meanwhile(tabq, morning, repo, work_agent):
    a, b = morning.add_files("a", "b")
    gate = work_agent.gate()
    tabq.run("revise", b, f"echo more >> b; {gate.wait}")
    work = tabq.start("work", "--", "sh")
    gate.reached()
    (c,) = morning.add_files("c")
    tabq.run("reject", a)
    gate.release()
    assert work.wait(TIMEOUT_S) == 0
    assert (repo.landed(), morning.files(), repo.show("b")) == ([b, c], ["b", "c"], "b\nmore")


@pytest.mark.parametrize(
    ("later", "why"),
    [
        (("touch b", "--check", "grep one a"), "item 2 fails its check"),
        (("echo two >> a",), "item 2 conflicts in a"),
    ],
)
def test_one_that_breaks_a_later_item_is_set_aside(tabq, reviser, repo, later, why):
    id = tabq.add("do: echo one > a")
    tabq.add(f"do: {later[0]}", *later[1:])
    reviser.work()
    before = repo.commits()
    tabq.run("revise", id, "do: echo uno > a")
    reviser.work(status=1)
    outcome, detail = why_set_aside(tabq, id)
    assert outcome == "conflict" and why in detail
    assert repo.commits() == before
    assert "+uno" in tabq.run("diff", id).stdout


def test_the_agent_resolves_a_conflict_with_a_later_item_that_does_not_need_it(tabq, reviser, repo):
    a, b = tabq.add("do: touch a"), tabq.add("do: echo theirs > README")
    reviser.work()
    reviser.resolve.write_text("echo both > README")
    tabq.run("revise", a, "do: echo mine > README")
    reviser.work()
    assert (repo.landed(), repo.commits()[1].files, repo.show("README")) == ([b, a], ["README", "a"], "both")


def test_one_that_changes_nothing_or_takes_all_back(tabq, morning, repo):
    a, b, c = morning.work("echo a > a", "echo b > b", "true")
    before = repo.commits()
    tabq.run("revise", a, "true")
    morning.work()
    assert repo.commits() == before
    assert "nothing more was changed" in morning.review()[a]["detail"]
    tabq.run("revise", a, "echo 'Are you sure?'")
    morning.work(status=1)
    assert why_set_aside(tabq, a)[0] == "blocked"

    tabq.run("revise", a, "rm a")
    tabq.run("revise", c, "echo c > c")
    morning.work()
    assert (repo.landed(), morning.files()) == ([b, c], ["b", "c"])
    assert "changed nothing" in morning.review()[a]["detail"]
    assert tabq.run("diff", a).stdout == ""


def test_a_rejected_item_goes_on_from_its_work_unless_it_is_retried(tabq, morning, repo):
    a, b = morning.add_files("a", "b")
    tabq.run("reject", a)
    tabq.run("revise", a, "cat b >> a")
    morning.work()
    assert (repo.landed(), repo.show("a")) == ([b, a], "a\nb")
    tabq.run("reject", a)
    tabq.run("retry", a)
    morning.work()
    assert (repo.landed(), repo.show("a")) == ([b, a], "a")


def test_if_git_merges_the_old_commit_meanwhile_the_rest_lands_as_a_new_one(tabq, morning, repo, work_agent):
    (id,) = morning.add_files("a")
    gate = work_agent.gate()
    tabq.run("revise", id, f"echo better > a; {gate.wait}")
    work = tabq.start("work", "--", "sh")
    gate.reached()
    repo.git("merge", "tabq/test")
    gate.release()
    assert work.wait(TIMEOUT_S) == 1
    assert "accepted" in why_set_aside(tabq, id)[1]
    tabq.run("retry", id, "--check-only")
    assert (repo.landed(), repo.show("a"), morning.unaccepted()) == ([id], "better", [id])


def test_setup_sees_the_work_and_leaves_nothing_in_it(tabq, morning, repo):
    tabq.run("set", "setup", "cat a > from-setup; echo setup >> README")
    (id,) = morning.add_files("a")
    tabq.run("revise", id, "cp from-setup b")
    morning.work()
    assert (repo.commits()[0].files, repo.show("b")) == (["a", "b"], "a")


def test_in_place(tabq, morning, repo):
    id = tabq.add("echo a > a")
    tabq.run("work", "--in-place", "--", "sh")
    tabq.run("revise", id, "echo more >> a")
    morning.work(status=1)
    assert "--in-place" in why_set_aside(tabq, id)[1]
    tabq.run("retry", id)
    tabq.run("work", "--in-place", "--", "sh")
    assert (repo.root / "a").read_text() == "a\nmore\n"


def test_what_is_refused(tabq, reviser, repo):
    id = tabq.add("do: touch a")
    assert "queued" in tabq.run("revise", id, "More", status=4).stderr
    reviser.work()
    assert "has had an item 9" in tabq.run("revise", 9, "More", status=1).stderr
    tabq.run("revise", id, status=2)
    assert "64 KiB" in tabq.run("revise", id, "-", input="x" * 70_000, status=2).stderr
    assert "for a person" in tabq.run("revise", id, "More", env={"TABQ_WORKER": "1"}, status=None).stderr
    assert tabq.texts() == []

    tabq.run("revise", id, "touch ~/english")
    other = tabq.add("true")
    assert "earlier work" in tabq.run("merge", id, other, status=2).stderr
    tabq.run("work", "--", "sh", status=1)
    assert "would execute" in why_set_aside(tabq, id)[1]
    assert not (tabq.home / "english").exists()
