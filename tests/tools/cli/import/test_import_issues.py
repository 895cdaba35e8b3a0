"""Importing what `gh issue list --json number,title,body,url` prints."""

import json

import pytest

from support.work import task, until_workers

URL = "https://github.com/octo/app/issues/"


def issue(number, title="Fix it", body="", **others):
    return {"body": body, "number": number, "title": title, "url": f"{URL}{number}", **others}


def gh(tabq, value, *options, status=0):
    return tabq.run("import", "-", *options, input=json.dumps(value) + "\n", status=status)


def test_issues_become_commits_oldest_first_and_only_once(tabq, repo, work_agent):
    issues = [issue(n, f"Add {n}", task("", f"touch {n}").replace("\n", "\r\n")) for n in (12, 9)]
    assert gh(tabq, issues).stdout == "1\n2\n"
    assert tabq.texts()[0] == f"Add 9\n\nfirst: touch 9\n\n{URL}9"
    assert gh(tabq, issues).stdout == ""
    tabq.run("work", "--", work_agent.path)
    assert [(each.subject, each.files) for each in repo.commits()] == [("Add 9", ["9"]), ("Add 12", ["12"])]

    done = gh(tabq, [issue(13), issue(13), *issues], "--chain")
    assert (done.stdout, "left out 2 issues" in done.stderr) == ("3\n", True)
    assert tabq.json("ls")["items"][0]["attributes"] == {"key": "octo/app#13"}


def test_an_order_that_was_chosen_is_kept_and_repositories_are_told_apart(tabq):
    gh(tabq, [issue(5, "a"), issue(7, "b"), issue(5, "c", url="https://github.com/octo/lib/issues/5")])
    assert [text[0] for text in tabq.texts()] == ["a", "b", "c"]


def test_fields_may_be_empty_missing_or_extra(tabq):
    issues = [
        issue(1, body=None),
        issue(2, " Two\n lines ", " \r\n", labels=[{"name": "bug"}], id="I_kw", check="touch made"),
        {"number": 3, "title": "No link", "body": "    code\r\n\x1b[31mred\x00\r\n"},
        {"title": "No number", "body": "Words"},
        issue(5, url="https://api.github.com/repos/octo/app/issues/5", html_url=f"{URL}5"),
    ]
    gh(tabq, issues)
    gh(tabq, issues)
    assert tabq.texts() == [
        f"Fix it\n\n{URL}1",
        f"Two lines\n\n{URL}2",
        "No link\n\n    code\n\\x1b[31mred\\x00\n\nIssue #3",
        "No number\n\nWords",
        f"Fix it\n\n{URL}5",
    ]
    assert all(list(item["attributes"]) == ["key"] for item in tabq.json("ls")["items"])


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(issue(4)),
        json.dumps(issue(4), indent=2),
        json.dumps([issue(4)], indent=2).replace("\n", "\r\n"),
    ],
    ids=["view", "view on a terminal", "list on a terminal"],
)
def test_each_form_that_gh_prints(tabq, import_file, content):
    import_file("issues.json", content)
    assert tabq.texts() == [f"Fix it\n\n{URL}4"]


def test_an_empty_list_adds_nothing(tabq):
    assert "has no items to add" in gh(tabq, []).stderr


@pytest.mark.parametrize(
    ("issues", "cause"),
    [
        ([issue(2), {"number": 1}], "--json number,title,body,url"),
        ([issue(2), issue(1, body=["a"])], "at /1/body: it must be a string"),
        ([issue(2), "a prompt"], "not both"),
    ],
)
def test_a_bad_issue_is_named_and_nothing_is_added(tabq, issues, cause):
    assert cause in gh(tabq, issues, status=2).stderr
    assert tabq.json("status") == []


def test_a_strangers_words_are_never_a_command(tabq):
    tabq.start("work", "--in-place", "--follow", "--", "sh")
    until_workers(tabq, 1)
    done = gh(
        tabq, [issue(1, "!touch made"), issue(2, "\u00a0/login fails"), issue(3, "touch made")], "--raw"
    )
    assert "the tab's agent is a shell" in done.stderr
    assert [(item["text"].splitlines()[0], item["state"]) for item in tabq.json("ls")["items"]] == [
        ("Issue: !touch made", "parked"),
        ("Issue: \u00a0/login fails", "parked"),
        ("touch made", "parked"),
    ]
