"""accept and drop."""

import subprocess

import pytest


@pytest.mark.parametrize("moved_on", [False, True])
def test_accept_leaves_the_users_other_changes_alone(tabq, morning, repo, moved_on):
    *_, rejected, aside = morning.work("echo a > a", "true", "echo r > r", "false", status=1)
    tabq.run("reject", rejected)
    if moved_on:
        repo.commit({"mine": "1\n"})
    repo.git("config", "merge.autoStash", "true")
    repo.git("config", "merge.ff", "false")
    repo.make_dirty()
    tip = repo.git("rev-parse", "tabq/test")

    def changes():
        return [
            repo.git(*each.split())
            for each in ("status --short --ignored", "diff", "diff --cached", "stash list")
        ]

    before = changes()
    tabq.run("accept", cwd=tabq.home)
    assert changes() == before
    assert (repo.root / "a").read_text() == "a\n"
    assert repo.git("rev-parse", "HEAD^2" if moved_on else "HEAD") == tip
    assert repo.git("rev-parse", "tabq/test") == repo.git("rev-parse", "HEAD")
    assert list(morning.review()) == [aside]


@pytest.mark.parametrize("moved_on", [False, True])
@pytest.mark.parametrize("mine", ["README", "new", "ignored/forced", "ignored/folder/file"])
def test_accept_overwrites_no_file(tabq, morning, repo, mine, moved_on):
    ids = morning.work(
        "mkdir ignored; echo x | tee README new ignored/forced ignored/folder; echo > .gitignore"
    )
    if moved_on:
        repo.commit({"mine": "1\n"})
    repo.git("config", "merge.autoStash", "true")
    repo.write({mine: "precious\n"})
    before = repo.fingerprint()
    assert mine.removesuffix("/file") in tabq.run("accept", status=4).stderr
    assert repo.fingerprint() == before
    assert morning.unaccepted() == ids


def test_a_conflict_changes_nothing(tabq, morning, repo):
    ids = morning.work("echo theirs > README", "true")
    repo.commit({"README": "ours\n"})
    before = repo.fingerprint()
    assert "conflicts with main in README" in tabq.run("accept", status=4).stderr
    assert repo.fingerprint() == before
    assert list(morning.review()) == ids


def test_accept_brings_no_commit_of_another_branch(tabq, morning, repo):
    repo.git("switch", "--create", "feature")
    repo.commit({"half": "done\n"}, "Half done")
    morning.add_files("a")
    for place, words in (
        (["main"], "Half done"),
        (["tabq/test"], "itself"),
        (["--detach", "tabq/test"], "detached"),
    ):
        repo.git("switch", *place)
        before = repo.fingerprint()
        said = tabq.run("accept", status=4).stderr
        assert words in said
        assert "feature" in said
        assert repo.fingerprint() == before
    repo.git("switch", "feature")
    tabq.run("accept")
    assert morning.files("feature") == ["a", "half"]


def test_a_night_on_a_detached_head_is_accepted_there(tabq, morning, repo):
    repo.git("switch", "--detach")
    morning.add_files("a")
    tabq.run("accept")
    assert (morning.files("HEAD"), morning.review()) == (["a"], {})


def test_accept_is_refused_inside_a_worker(tabq, morning):
    landed, eager = morning.work("echo a > a", "tabq accept", status=1)
    assert "inside a worker" in morning.review()[eager]["detail"] + tabq.run("tail", eager).stdout
    assert morning.unaccepted() == [landed]


def test_accept_works_while_a_worker_does(tabq, morning, repo, work_agent):
    morning.add_files("a")
    repo.commit({"mine": "1\n"})
    gate = work_agent.gate()
    b = tabq.add(f"echo b > b; {gate.wait}")
    work = tabq.start("work", "--", "sh", stdout=subprocess.DEVNULL)
    gate.reached()
    tabq.run("accept")
    gate.release()
    assert work.wait(30) == 0
    assert repo.landed() == morning.unaccepted() == [b]
    assert morning.files() == ["a", "b", "mine"]


def test_accept_clears_items_that_ran_in_place(tabq):
    id = tabq.add("touch a")
    tabq.run("work", "--in-place", "--", "sh")
    assert [item["id"] for item in tabq.json("review")] == [id]
    assert "no commits" in tabq.run("reject", id, status=1).stderr
    tabq.run("accept")
    assert tabq.json("review") == []


def test_drop_waits_for_accept_and_leaves_kept_work(tabq, morning, repo):
    _, failed = morning.work(
        "echo a > a; mkdir -p ignored/x/y; chmod 500 ignored/x", "echo b > b; false", status=1
    )
    tabq.run("skip", failed)
    assert "1 unaccepted commit" in tabq.run("drop", status=4).stderr
    tabq.run("accept")
    kept = repo.kept()
    tabq.run("drop", "-t", "TEST", cwd=tabq.home)
    assert list((tabq.state_dir / "work").iterdir()) == []
    assert repo.git("for-each-ref", "--format=%(refname)").splitlines() == ["refs/heads/main", *kept]

    ids = morning.work("echo c > c", "false", status=1)
    assert ids == [1, failed]
    assert [item["files"] for item in morning.review().values()] == [[], ["c"]]
    assert tabq.run("diff", failed).stdout == ""


@pytest.mark.parametrize("leaves_folder", [False, True], ids=["by the verb", "by another client"])
def test_a_new_tab_is_not_given_the_results_of_a_dropped_one(tabq, morning, repo, leaves_folder):
    morning.add_files("a", "b")
    work = tabq.state_dir / "work"
    if leaves_folder:
        work.rename(tabq.home / "hidden")
    tabq.run("drop", "--force")
    if leaves_folder:
        (tabq.home / "hidden").rename(work)
    [id] = morning.add_files("c")
    assert (morning.files(), list(morning.review())) == (["c"], [id])
    assert "> echo a" not in tabq.run("tail", id).stdout
    assert morning.files(repo.git("branch", "--list", "--format=%(refname)", "tabq/test,*")) == ["a", "b"]


def test_a_commit_that_only_another_branch_took_is_merged_with_the_rest(tabq, morning, repo):
    a, b = morning.add_files("a", "b")
    first = morning.commit(a)
    repo.git("switch", "--create", "other")
    repo.git("cherry-pick", first)
    assert morning.unaccepted() == [b]
    repo.git("switch", "main")
    repo.commit({"mine": "1\n"})
    tabq.run("accept")
    assert morning.files("main") == ["a", "b", "mine"]


def test_replayed_and_merge_commits_are_signed(tabq, morning, repo):
    signer = tabq.home / "signer"
    signer.write_text(
        "#!/bin/sh\ncat > /dev/null\nprintf '\\n[GNUPG:] SIG_CREATED \\n' >&2\n"
        "printf '%s\\n' '-----BEGIN PGP SIGNATURE-----' made '-----END PGP SIGNATURE-----'\n"
    )
    signer.chmod(0o755)
    a, _ = morning.add_files("a", "b")
    repo.commit({"mine": "1\n"})
    repo.git("config", "gpg.program", signer)
    repo.git("config", "commit.gpgSign", "true")
    tabq.run("reject", a)
    tabq.run("accept")
    for commit in ("HEAD", "HEAD^2"):
        assert "\ngpgsig " in repo.git("cat-file", "commit", commit)


def test_a_tab_whose_repository_has_gone_is_still_shown_and_dropped(tabq, morning, repo):
    [id] = morning.add_files("a")
    tabq.cwd = tabq.home
    repo.root.rename(tabq.home / "moved")
    assert list(morning.review()) == [id]
    assert "no longer at" in tabq.run("accept", status=1).stderr
    tabq.run("drop")
    assert repo.git("show", "tabq/test:a", cwd=tabq.home / "moved") == "a"
