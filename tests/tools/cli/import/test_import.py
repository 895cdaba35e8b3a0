"""Importing Markdown and text."""

import pytest

CHECKLIST = """\
# The night's plan

Some prose.

- [ ] port the parser
  - keep the old tests
    - all of them

  ```sh
  - [ ] not a task
  ---
  make
  ```
- [x] done already
  - [ ] its open child
* [ ] star

```
- [ ] in code
```

10. [ ] numbered
    its second line
11. [X] done too
"""
TASKS = [
    "port the parser\n- keep the old tests\n  - all of them\n\n```sh\n- [ ] not a task\n---\nmake\n```",
    "its open child",
    "star\n\n```\n- [ ] in code\n```",
    "numbered\nits second line",
]


def test_a_checklist_gives_its_unchecked_tasks(tabq, import_file):
    done = import_file("plan.md", CHECKLIST)
    assert done.stdout == "1\n2\n3\n4\n"
    assert tabq.texts() == TASKS
    assert "2 checked tasks, 1 title" in done.stderr


@pytest.mark.parametrize(
    "save",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\n \n" + text.rstrip(),
        lambda text: text.replace("* [ ] ", "*\t[]\t").replace("\n    its", "\n\tits"),
        lambda text: "---\ntitle: Plan\ntags:\n- [ ] odd\n---\n" + text,
    ],
    ids=["windows", "cr", "blank-ends", "tabs", "front-matter"],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tabq, import_file, save):
    import_file("PLAN.MD", save(CHECKLIST))
    assert tabq.texts() == TASKS


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ("- [ ] a\n    - b\n        - c\n", ["a\n- b\n    - c"]),
        ("- [ ] a\n\t- b\n\t\t- c\n", ["a\n- b\n\t- c"]),
        ("- [ ] a\n      aligned\nlazy\n", ["a\naligned\nlazy"]),
        ("- [ ] a\n\n      code\n\n[ref]: http://x\n", ["a\n\n    code"]),
        ("- [ ]\n- [ ] a\n---\n- [ ] b", ["a", "b"]),
        ("- [ ] a\n-[ ] b\n-\u00a0[\u00a0]\u00a0c\n\n\u00a0\u00a0d\n", ["a", "b", "c\n\nd"]),
        ("one\n---\ntwo\n\n- x\n\n-----\n\n---\n", ["one", "two\n\n- x"]),
        ("a\n```\n---\n```\n\n    ---\n---\nb", ["a\n```\n---\n```\n\n    ---", "b"]),
        ("x\n- a\n  ```\n  unclosed\n---\nb", ["x\n- a\n  ```\n  unclosed", "b"]),
        ("# Plan\n\none\n---\n## Two\n", ["one", "## Two"]),
        ("# One\n\na\n---\n# Two\n\nb", ["# One\n\na", "# Two\n\nb"]),
        ("---\nfix: a\n---\nfix: b\n---\n", ["fix: a", "fix: b"]),
        ("# Plan\n\n- a\n  b\n1. [x](y)\n\nprose\n", ["a\nb", "[x](y)"]),
        ("---\ntitle: x\n---\n- a\n- b\n", ["a", "b"]),
    ],
)
def test_markdown_by_tasks_rules_or_lists(tabq, import_file, content, texts):
    import_file("plan.md", content)
    assert tabq.texts() == texts


@pytest.mark.parametrize(
    ("name", "options", "texts"),
    [
        ("a.txt", ["--format", "text"], ["- [ ] a", "b", "---", "```", "c", "d", "```"]),
        ("a.md", ["--split", "lines"], ["- [ ] a", "b", "---", "```", "c", "d", "```"]),
        ("a.md", ["--split", "paragraphs"], ["- [ ] a", "b\n---\n```\nc\n\nd\n```"]),
        ("a.log", ["--split", "rules"], ["- [ ] a\n\u00a0\n b", "```\nc\n\nd\n```"]),
        ("a.log", ["--format", "md", "--split", "tasks"], ["a"]),
    ],
)
def test_text_and_split(tabq, import_file, name, options, texts):
    import_file(name, "- [ ] a\n\u00a0\n b\n---\n```\nc\n\nd\n```\n", *options)
    assert tabq.texts() == texts


@pytest.mark.parametrize(
    "content", ["a\nb\n", "To do:\n- [ ] a\n- [ ] b", "- a\n- b", '"a"\n{"text": "b"}', '[\n"a", "b"]']
)
def test_standard_input_is_judged_by_its_content(tabq, content):
    tabq.run("import", "-", input=content)
    assert tabq.texts() == ["a", "b"]


def test_the_options_of_add_apply_to_every_item(tabq, import_file):
    tabq.add("old")
    import_file("plan.txt", "[bug] a\nb\n", "--front", "--fresh", "--check", "make")
    items = tabq.json("ls")["items"]
    assert [item["text"] for item in items] == ["[bug] a", "b", "old"]
    assert [item["attributes"] for item in items] == [{"fresh": "", "check": "make"}] * 2 + [{}]


def test_a_dry_run_shows_all_and_touches_nothing(tabq, import_file):
    done = import_file("plan.md", "- [ ] a\n  b\n- [ ] c\n", "--dry-run", "--check", "make")
    assert done.stdout == "1. a\n   b\n   --check make\n2. c\n   --check make\n"
    assert not tabq.state_dir.exists()


@pytest.mark.parametrize("content", ["", "- [x] all done\n"])
def test_a_file_with_nothing_to_do_says_so(tabq, import_file, content):
    assert "no items" in import_file("plan.md", content).stderr
    assert not tabq.state_dir.exists()


@pytest.mark.parametrize(
    ("name", "content", "causes"),
    [
        ("a.md", "# Title\n\nOnly prose.\n", ["--split", "add -f"]),
        ("a.md", "- [ ] a\n".encode("utf-16"), ["a.md is UTF-16"]),
        ("a.txt", "one\ntwo".encode("utf-16-be"), ["UTF-16"]),
        ("a.md", "- [ ] a\n- [ ] b\n  caf\xe9\n".encode("latin-1"), ["UTF-8", "line 3, column 6"]),
        ("a.txt", "a\n\nb\x1b[201~\n", ["a.txt, line 3", "U+001B"]),
        ("a.txt", "one\ntwo\0\n", ["line 2", "NUL"]),
        ("a.txt", "a\n" + "b" * (2**20 + 1), ["line 2", "1 MiB"]),
        ("a.csv", "a\n", ["--format"]),
        ("tool", "#!/bin/sh\nmake\n", ["script"]),
    ],
    ids=range(9),
)
def test_a_fault_is_named_and_nothing_is_added(tabq, import_file, name, content, causes):
    done = import_file(name, content, status=2)
    assert all(cause in done.stderr for cause in causes), done.stderr
    assert done.stdout == ""
    assert not tabq.state_dir.exists()


def test_what_is_no_text_file_is_refused_at_once(tabq):
    for path, cause in [("missing.md", "No such file"), (".", "directory"), ("/dev/zero", "NUL")]:
        assert cause in tabq.run("import", path, status=2).stderr
