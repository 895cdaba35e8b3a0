"""A workspace is trusted for one run, and only as far as the user trusts their own checkout."""

import json

import pytest

GRANTS = {
    "claude": "CLAUDE_CODE_SANDBOXED=1",
    "codex": "trust_level",
    "gemini": "GEMINI_CLI_TRUST_WORKSPACE=true",
}


def write_settings(home, name, folders):
    """`folders` maps each path to whether it is trusted."""
    rules = {str(path): trusted for path, trusted in folders.items()}
    path, text = {
        "claude": (
            ".claude.json",
            json.dumps({"projects": {path: {"hasTrustDialogAccepted": yes} for path, yes in rules.items()}}),
        ),
        "codex": (
            ".codex/config.toml",
            "".join(
                f'[projects.{json.dumps(path)}]\ntrust_level = "{"" if yes else "un"}trusted"\n'
                for path, yes in rules.items()
            ),
        ),
        "gemini": (
            ".gemini/trustedFolders.json",
            json.dumps({path: "TRUST_FOLDER" if yes else "DO_NOT_TRUST" for path, yes in rules.items()}),
        ),
    }[name]
    (home / path).parent.mkdir(parents=True, exist_ok=True)
    (home / path).write_text(text)
    return home / path


def started_with(tabq, name, cwd=None, launcher=()):
    """The directory, arguments and variables that a program of that name gets."""
    program = tabq.home / name
    program.write_text('#!/bin/sh\n(pwd -P; echo "$*"; env) > "$0.seen"\n')
    program.chmod(0o755)
    if not tabq.run("ls", status=None).stdout.count("the item"):
        tabq.add("the item")
    tabq.run("resume", status=None)
    tabq.run("work", "--driver", "terminal", "--", *launcher, program, status=1, cwd=cwd)
    return (tabq.home / f"{name}.seen").read_text()


@pytest.mark.parametrize("name", GRANTS)
def test_the_checkouts_own_record_decides(tabq, repo, name):
    assert GRANTS[name] not in started_with(tabq, name)
    write_settings(tabq.home, name, {repo.root.parent: True, repo.root: False, f"{repo.root}2": True})
    assert GRANTS[name] not in started_with(tabq, name)
    file = write_settings(tabq.home, name, {repo.root: True})
    before = file.read_text()
    assert GRANTS[name] in started_with(tabq, name)
    assert file.read_text() == before
    file.write_text(before[:-5])
    assert GRANTS[name] not in started_with(tabq, name)


@pytest.mark.parametrize("name", GRANTS)
def test_only_gemini_takes_a_parents_trust(tabq, repo, name):
    write_settings(tabq.home, name, {repo.root.parent: True})
    assert (GRANTS[name] in started_with(tabq, name)) == (name == "gemini")


def test_codex_trusts_the_folder_that_stands_for_the_users(tabq, repo):
    repo.commit({'su"b/file': ""})
    inner = repo.root / 'su"b'
    for trusted, cut in ((inner, ""), (repo.root, '/su"b')):
        write_settings(tabq.home, "codex", {trusted: True})
        directory, arguments = started_with(tabq, "codex", inner).splitlines()[:2]
        assert f"projects={{{json.dumps(directory.removesuffix(cut))}=" in arguments


def test_a_linked_worktree_has_its_repositorys_trust_from_the_chosen_settings(tabq, repo):
    linked, settings = tabq.home / "linked", tabq.home / "settings"
    repo.git("worktree", "add", "--quiet", linked)
    write_settings(settings, "claude", {repo.root: True})
    assert GRANTS["claude"] not in started_with(tabq, "claude", linked)
    assert GRANTS["claude"] in started_with(tabq, "claude", linked, ["env", f"CLAUDE_CONFIG_DIR={settings}"])


def test_claude_gets_the_allow_rules_of_a_trusted_checkout(tabq, repo):
    rules = ["Bash(make *)", "Edit", "Bash(echo (a) Write b)", "Read Write", 7]
    repo.commit({".claude/settings.json": json.dumps({"permissions": {"allow": ["WebFetch"]}})})
    repo.write({".claude/settings.json": json.dumps({"permissions": {"allow": rules}})})
    assert "allowedTools" not in started_with(tabq, "claude")
    write_settings(tabq.home, "claude", {repo.root: True})
    arguments = started_with(tabq, "claude").splitlines()[1]
    assert arguments.partition(" ")[2] == "--allowedTools=Bash(make *) --allowedTools=Edit"
