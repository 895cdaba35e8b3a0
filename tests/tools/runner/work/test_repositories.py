"""`tabq work` in the repositories that people have: each works or gets a clear error, and no work is lost."""

import shlex
import shutil
import subprocess

import pytest

from broker.namespaces import unshare
from support.process import TIMEOUT_S
from support.work import Repository, task


def review(tabq, id):
    """The item's outcome and detail."""
    item = next(item for item in tabq.json("review") if item["id"] == id)
    return item["outcome"], item["detail"]


def kept_file(repo, path):
    (ref,) = repo.kept()
    return repo.show(path, ref)


def test_the_users_checkout_index_and_stash_are_unchanged(tabq, repo, work_agent):
    repo.git("branch", "other")
    repo.make_dirty()
    before = repo.fingerprint()
    habits = (
        "git stash pop; git stash clear; git branch -D other; git config user.name Eve; git gc --prune=now"
    )
    ids = [tabq.add(task(f"Add {name}", f"{habits}; echo 1 > {name}")) for name in "abc"]
    done = tabq.run("work", "-j", "2", "--", work_agent.path)
    assert "uncommitted changes" in done.stderr
    assert sorted(repo.landed()) == ids
    assert sorted(commit.files for commit in repo.commits()) == [["a"], ["b"], ["c"]]
    assert repo.git("log", "-1", "--format=%an", "tabq/test") == "Tess Ter"
    assert repo.fingerprint() == before
    repo.git("rev-parse", "other")


def test_a_submodule_is_there_and_its_changes_are_kept(tabq, repo, work_agent, tmp_path):
    library = Repository(tabq, tmp_path / "library")
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", library.root, "lib")
    repo.git("commit", "--message", "Add lib")
    shutil.rmtree(library.root)
    dirty = tabq.add(task("Change lib", "echo work > lib/README"))
    clean = tabq.add(task("Use lib", "cp lib/README copy"))
    tabq.run("work", "--", work_agent.path, status=1)
    assert repo.landed() == [clean]
    assert repo.show("copy") == "hello"
    outcome, detail = review(tabq, dirty)
    assert outcome == "error" and "submodule: lib" in detail
    assert kept_file(repo, "lib/README") == "work"


@pytest.mark.skipif(not shutil.which("git-lfs"), reason="git-lfs is not installed")
def test_lfs_files_reach_the_users_checkout(tabq, repo, work_agent):
    repo.git("lfs", "install", "--local")
    repo.commit({".gitattributes": "*.bin filter=lfs diff=lfs merge=lfs -text\n", "old.bin": "old\n"})
    for name in ("a", "b"):
        tabq.add(task(f"Add {name}", f"(cat old.bin; echo {name}) > {name}.bin"))
    tabq.run("work", "-j", "2", "--", work_agent.path)
    assert "oid sha256:" in repo.show("a.bin")
    shutil.rmtree(work_agent.runs()[0].directory.parent.parent)
    tabq.run("accept")
    assert [(repo.root / f"{name}.bin").read_text() for name in "ab"] == ["old\na\n", "old\nb\n"]


def test_a_failing_hook_gets_a_repair_or_sets_the_item_aside(tabq, repo, work_agent):
    repo.hook("pre-commit", "! grep -h bad *")
    refused = tabq.add(task("Add a", "echo bad style > a"))
    mended = tabq.add(
        task("Add b", "echo bad > b", repair="echo good > b"), "--check", "true", "--repair", "1"
    )
    tabq.run("work", "--", work_agent.path, status=1)
    assert repo.landed() == [mended]
    outcome, detail = review(tabq, refused)
    assert outcome == "error" and "hook" in detail and "bad style" in detail
    assert kept_file(repo, "a") == "bad style"


def test_a_slow_hook_is_ended_and_the_rest_go_on(tabq, repo, work_agent):
    repo.hook("pre-commit", "test ! -e slow || sleep 600")
    tabq.run("set", "command_timeout", "2s")
    slow = tabq.add(task("Add slow", "echo work > slow"))
    quick = tabq.add(task("Add quick", "touch quick"))
    tabq.run("work", "--", work_agent.path, status=1)
    assert repo.landed() == [quick]
    assert "`git commit` did not end within 2s" in review(tabq, slow)[1]
    assert kept_file(repo, "slow") == "work"


@pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="ssh-keygen is not installed")
def test_signing_that_would_prompt_is_refused_before_any_item_runs(tabq, repo, work_agent):
    key = tabq.home / "key"
    subprocess.run(
        ["ssh-keygen", "-q", "-t", "ed25519", "-a", "1", "-N", "a passphrase", "-f", key], check=True
    )
    for name, value in {"commit.gpgSign": "true", "gpg.format": "ssh", "user.signingKey": key}.items():
        repo.git("config", name, value)
    id = tabq.add(task("Add a", "touch a"))
    done = tabq.run("work", "--", work_agent.path, status=None)
    assert done.returncode != 0 and "cannot sign a commit with nobody present" in done.stderr
    assert work_agent.runs() == []

    subprocess.run(["ssh-keygen", "-q", "-p", "-P", "a passphrase", "-N", "", "-f", key], check=True)
    tabq.run("work", "--", work_agent.path)
    assert repo.landed() == [id]
    assert "\ngpgsig " in repo.git("cat-file", "commit", "tabq/test")


def test_a_repository_with_no_commit_is_refused(tabq, work_agent):
    Repository(tabq, commit=False)
    tabq.add("Add a")
    done = tabq.run("work", "--", work_agent.path, status=None)
    assert done.returncode != 0 and "has no commit to start from" in done.stderr
    assert tabq.texts() == ["Add a"] and work_agent.runs() == []


def test_a_detached_head_and_no_author_work_through_to_accept(tabq, repo, work_agent):
    repo.git("checkout", "--detach")
    repo.git("config", "--remove-section", "user")
    repo.git("config", "user.useConfigOnly", "true")
    id = tabq.add(task("Add a", "touch a"))
    assert "user.name" in tabq.run("work", "--", work_agent.path).stderr
    assert repo.landed() == [id]
    tabq.run("accept")
    assert repo.git("log", "-1", "--format=%an %s") == "tabq Add a"


def test_a_workspace_that_is_deleted_is_made_again(tabq, repo, work_agent):
    first = tabq.add(task("Add a", "touch a"))
    tabq.run("work", "--", work_agent.path)
    shutil.rmtree(work_agent.runs()[0].directory)
    deleting = tabq.add(task("Delete it in use", 'rm -rf "$(dirname "$PWD")"'))
    last = tabq.add(task("Add b", "cp a b"))
    tabq.run("work", "--", work_agent.path, status=1)
    assert [commit.files for commit in repo.commits()] == [["a"], ["b"]]
    assert repo.landed() == [first, last]
    assert "was deleted while in use" in review(tabq, deleting)[1]


def on_small_disk(tabq, folder, code):
    """Runs shell code while `folder` is a copy of itself on a file system of 2 MiB."""
    mount = ["mount", "-t", "tmpfs", "-o", "size=2m,mode=700", "tmpfs", str(folder)]
    script = f'cp -a "$0" ~/copy && {shlex.join(mount)} && cp -a ~/copy/. "$0" && {code}'
    command = [*unshare("--mount", probe=mount), "sh", "-c", script, folder]
    return subprocess.run(
        command, env=tabq.env, cwd=tabq.cwd, capture_output=True, text=True, timeout=TIMEOUT_S
    )


def test_work_outlasts_a_full_disk_under_the_repository(tabq, repo, work_agent):
    id = tabq.add(task("Add a", "head -c 3000000 /dev/urandom > large; echo work > a"))
    done = on_small_disk(tabq, repo.root / ".git" / "objects", f"tabq work -- {work_agent.path}")
    assert done.returncode == 1, done.stderr
    assert repo.landed() == [] and repo.kept() == []
    assert "No space left" in review(tabq, id)[1]

    later = tabq.add(task("Add b", "touch b"))
    tabq.run("work", "--", work_agent.path, status=None)
    assert repo.landed() == [later]
    assert kept_file(repo, "a") == "work"


def test_work_outlasts_a_full_disk_under_the_workspace(tabq, repo, work_agent):
    tabq.add("Change nothing")
    tabq.run("work", "--", work_agent.path)
    workspaces = work_agent.runs()[0].directory.parent.parent
    filler = workspaces / "filler"
    id = tabq.add(task("Add a", f"echo work > a; cat /dev/zero > {filler} || true"))
    work = f"tabq work -- {work_agent.path}"
    on_small_disk(tabq, workspaces, f"{work}; rm {filler}; tabq add 'Change nothing'; {work}")
    assert "No space left" in review(tabq, id)[1]
    assert kept_file(repo, "a") == "work"


def test_an_items_text_is_never_an_option_a_trailer_or_shell_code(tabq, repo, work_agent):
    lines = [
        "--amend",
        "Tabq-Item: test/99",
        "# Title",
        "---",
        "$(touch ~/ran) `touch ~/ran`",
        "Signed-off-by: Eve",
    ]
    ids = []
    for number, line in enumerate(lines):
        text = task(line, f"touch {number}") + "\n\n" + "\n".join(lines)
        ids.append(int(tabq.run("add", "--", text).stdout))
    tabq.run("work", "-j", "2", "--", work_agent.path)
    assert sorted(repo.landed()) == ids
    assert sorted(commit.subject.strip('"') for commit in repo.commits()) == sorted(lines)
    assert repo.git("log", "--grep=^Tabq-Item: test/99", "--grep=^Signed-off-by", "tabq/test") == ""
    assert not (tabq.home / "ran").exists()
