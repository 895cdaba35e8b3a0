"""The results branch follows HEAD only once all is accepted, whatever the user does with git."""

import os

import pytest

LINES = "".join(f"{n}\n" for n in range(40))


def merge(repo):
    repo.git("merge", "--no-ff", "--no-edit", "tabq/test")


def squash(repo):
    repo.git("merge", "--squash", "tabq/test")
    repo.git("commit", "--message", "All in my own words")


def squash_with_more(repo):
    repo.git("merge", "--squash", "tabq/test")
    repo.write({"more": "mine\n"})
    repo.git("add", "more")
    repo.git("commit", "--no-edit")


def pick(repo):
    repo.git("cherry-pick", "HEAD..tabq/test")


def pick_reworded(repo):
    for commit in repo.commits():
        repo.git("cherry-pick", "--no-commit", commit.id)
        repo.git("commit", "--message", "Reworded")


@pytest.mark.parametrize("take", [merge, squash, squash_with_more, pick, pick_reworded])
def test_results_taken_with_git_are_noticed_after_head_has_moved_on(morning, repo, take):
    repo.commit({"shared": LINES})
    morning.work("sed -i s/^30$/thirty/ shared", "echo b > b", "echo again >> b", "true")
    repo.commit({"shared": "before\n" + LINES})
    take(repo)
    head = repo.commit({"b": "rewritten\n"})
    assert morning.review() == {}
    [id] = morning.add_files("c")
    assert repo.git("rev-parse", "tabq/test^") == head
    assert list(morning.review()) == [id]


def test_a_squash_with_other_changes_and_other_words_is_noticed(morning, repo):
    morning.add_files("a", "b")
    squash_with_more(repo)
    repo.git("commit", "--amend", "--message", "Mine")
    assert morning.review() == {}


def test_what_is_not_taken_stays_and_what_is_taken_stays_accepted(morning, repo):
    repo.git("branch", "other")
    a, b, c = morning.add_files("a", "b", "c")
    repo.git("cherry-pick", morning.commit(b))
    assert morning.unaccepted() == [a, c]
    repo.git("switch", "other")
    [d] = morning.add_files("d")
    assert morning.unaccepted() == [a, c, d]
    assert morning.files() == ["a", "b", "c", "d"]


def test_a_merge_is_noticed_from_another_branch(morning, repo):
    repo.git("branch", "other")
    morning.add_files("a")
    repo.git("merge", "tabq/test")
    repo.git("switch", "other")
    assert morning.review() == {}
    morning.add_files("b")
    assert morning.files() == ["b"]


def test_the_rest_is_accepted_after_a_squash_of_the_first_items(tabq, morning, repo):
    morning.work("echo 1 > a", "echo 2 > a")
    squash(repo)
    last = repo.git("rev-parse", "tabq/test")
    repo.git("reset", "--hard", "HEAD^")
    [id] = morning.work("echo 3 > a")
    repo.git("merge", "--squash", last)
    repo.git("commit", "--message", "The first two")
    assert morning.unaccepted() == [id]
    tabq.run("accept")
    assert (repo.root / "a").read_text() == "3\n"


@pytest.mark.parametrize("mine", [{"a": "other text\n"}, {"unrelated": "a\n"}])
def test_work_of_the_users_own_accepts_nothing(morning, repo, mine):
    ids = morning.work("echo a > a", "echo t > t", "rm t")
    repo.commit(mine)
    assert morning.unaccepted() == ids


def test_commits_that_undo_each_other_are_not_accepted_unseen(morning, repo):
    ids = morning.work("echo t > t", "rm t")
    repo.commit({"mine": "1\n"})
    assert morning.unaccepted() == ids


@pytest.mark.parametrize("look", [["--detach"], ["--create", "look"], []])
def test_looking_at_the_results_accepts_nothing(morning, repo, look):
    [a] = morning.add_files("a")
    repo.git("switch", *look, "tabq/test")
    assert morning.unaccepted() == [a]
    repo.git("switch", "main")
    morning.add_files("b")
    assert morning.files() == ["a", "b"]


def test_a_commit_made_by_hand_is_never_dropped(tabq, morning, repo):
    [a] = morning.add_files("a")
    repo.git("switch", "tabq/test")
    repo.commit({"mine": "1\n"}, "By hand")
    repo.git("switch", "main")
    assert "By hand" in tabq.run("accept", status=4).stderr
    repo.git("merge", morning.commit(a))
    morning.add_files("b")
    assert morning.files() == ["a", "b", "mine"]
    assert "1 commit of no item" in tabq.run("review").stdout


def test_a_branch_of_that_name_that_the_user_made_is_built_on(morning, repo):
    repo.git("switch", "--create", "tabq/test")
    repo.commit({"mine": "1\n"})
    repo.git("switch", "main")
    morning.add_files("a")
    assert morning.files() == ["a", "mine"]


@pytest.mark.parametrize(
    ("change", "left"),
    [(["--force", "tabq/test", "tabq/test^"], ["a"]), (["-D", "tabq/test"], [])],
    ids=["moved", "deleted"],
)
def test_work_that_the_user_takes_off_the_branch_is_kept_and_shown(tabq, morning, repo, change, left):
    _, b = morning.add_files("a", "b")
    repo.git("branch", *change)
    morning.add_files("c")
    assert morning.files() == [*left, "c"]
    repo.git("reflog", "expire", "--expire=all", "--all")
    repo.git("gc", "--quiet", "--prune=now")
    item = morning.review()[b]
    assert (item["commit"], item["files"]) == (None, ["b"])
    assert "taken off the branch" in item["detail"]
    assert "+++ b/b" in tabq.run("diff", b).stdout
    tabq.run("retry", b)
    morning.work()
    assert b in morning.unaccepted()


def test_a_branch_deleted_after_its_merge_loses_nothing(morning, repo):
    morning.add_files("a")
    squash(repo)
    repo.git("branch", "-D", "tabq/test")
    assert morning.review() == {}
    assert repo.kept() == []


@pytest.mark.parametrize("use", ["checked out", "being rebased"])
def test_a_branch_in_use_in_another_worktree_is_not_moved(tabq, morning, repo, use):
    [a] = morning.add_files("a")
    other = tabq.home / "other"
    repo.git("worktree", "add", other, "tabq/test")
    if use == "being rebased":
        repo.git("rebase", "--exec", "false", "main", cwd=other, status=1)
    tip = repo.git("rev-parse", "tabq/test")
    tabq.add("echo b > b")
    for verb in (["work", "--", "sh"], ["reject", a], ["drop", "--force"]):
        assert f"{use} in {other}" in tabq.run(*verb, status=4).stderr
    assert repo.git("rev-parse", "tabq/test") == tip


def test_a_branch_named_tabq_gets_a_clear_error(tabq, repo):
    repo.git("branch", "tabq")
    tabq.add("echo a > a")
    done = tabq.run("work", "--", "sh", status=None)
    assert done.returncode != 0
    assert "git branch -m tabq" in done.stdout + done.stderr
    assert tabq.texts() == ["echo a > a"]


def test_locks_that_a_killed_git_left_are_removed(morning, repo):
    morning.add_files("a")
    for ref in ("heads/tabq/test", "tabq/landed/test"):
        repo.write({f".git/refs/{ref}.lock": ""})
        os.utime(repo.root / f".git/refs/{ref}.lock", (0, 0))
    morning.add_files("b")
    assert morning.files() == ["a", "b"]


def test_packed_refs_and_a_linked_worktree_work(tabq, morning, repo):
    tabq.cwd = tabq.home / "linked"
    repo.git("worktree", "add", "-b", "linked", tabq.cwd)
    morning.add_files("a")
    repo.git("pack-refs", "--all")
    morning.add_files("b")
    tabq.run("accept")
    assert (morning.files("linked"), morning.files("main")) == (["a", "b"], [])
