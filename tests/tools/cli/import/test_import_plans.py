"""Importing plans as people and agents write them."""

import json

import pytest

STEPS = """\
# Parser plan

- [ ] **Step 1: Test**

Write a failing test:

```python
# a comment
- [ ] no task
```

Expected: FAIL

- [x] **Step 2: Read**

Look at the old parser.

- [ ] **Step 3: Port**

- keep the names
- keep the order

## Later

- [ ] tidy up

---

Last updated in May
"""

SECTIONS = """\
# Plan

Never touch vendor/.

## Phase 1

### Task 1: parser

Port it, and keep the old tests.

---

### Task 2: lexer

- [x] Step 1: test
- [ ] Step 2: port

#### Hints

It is in lexer.c.

## Phase 2

### Task 3: manual

- [x] Step 1: write it

### Task 4: cleanup ✅

Delete the old one.

### Task 5: release

Tag it.

## Success criteria

- [ ] all tests pass
- [ ] no warnings
"""
SECTION_ITEMS = [
    "Task 1: parser\n\nPort it, and keep the old tests.",
    "Task 2: lexer\n\n- [x] Step 1: test\n- [ ] Step 2: port\n\n#### Hints\n\nIt is in lexer.c.",
    "Task 5: release\n\nTag it.",
]
PROSE = "The cache must be rebuilt so that it survives a restart, and every caller has to be moved to it.\n\n"


def test_a_task_has_what_follows_it(tabq, import_file):
    import_file("plan.md", STEPS)
    assert tabq.texts() == [
        "**Step 1: Test**\n\nWrite a failing test:\n\n```python\n# a comment\n- [ ] no task\n```"
        "\n\nExpected: FAIL",
        "**Step 3: Port**\n\n- keep the names\n- keep the order",
        "tidy up",
    ]


@pytest.mark.parametrize("options", [[], ["--split", "headings"]])
def test_each_task_section_is_an_item(tabq, import_file, options):
    done = import_file("plan.md", SECTIONS, *options)
    assert tabq.texts() == SECTION_ITEMS
    assert 'left out text under "Success criteria"' in done.stderr


def test_a_quoted_document_with_its_own_code_stays_in_its_task(tabq, import_file):
    quoted = "# Use\n\n   ```sh\n   make\n   ```\n\n## Task 9: none\n\n```\nout\n```"
    first = f"Task 1: manual\n\n```markdown\n{quoted}\n```\n\nCommit."
    import_file("plan.md", f"## {first}\n\n## Task 2: tag\n")
    assert tabq.texts() == [first, "Task 2: tag"]


def test_split_headings_cuts_at_any_headings(tabq, import_file):
    import_file(
        "plan.md", "# Ideas\n\n## Cache\nAdd one.\n### How\nLRU\n\n## Logs\n- rotate\n", "--split", "headings"
    )
    assert tabq.texts() == ["Cache\nAdd one.\n### How\nLRU", "Logs\n- rotate"]


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        (
            "- [ ]* 2.2 optional\n- [ ]\\* 2.3 escaped\n- [ ]**bold**\n",
            ["2.2 optional", "2.3 escaped", "**bold**"],
        ),
        ("- [-] in progress\n- [~] begun\n- [X] done\n- [✓] too\n", ["in progress", "begun"]),
        (
            "- [x] 1\n  - [x] 1.1\n    - [ ] deep\n  - [ ] 1.2\n    - how\n    - [ ] part\n",
            ["deep", "1.2\n- how\n- [ ] part"],
        ),
        ("1. parser\n   - [ ] port\n2. lexer\n   - [x] port\n3. manual\n", ["parser\n- [ ] port", "manual"]),
        (
            "# Plan\n- [ ] 3. Forms\n- [x] 3.1 Login\n- [ ] 3.2 Signup\n- [ ] 4. Tag\n",
            ["3.2 Signup", "4. Tag"],
        ),
        ("- [x] done\n- plain\n- [ ] boxed\n", ["plain", "boxed"]),
        ("[x] = finished\n\n[ ] bare\n[x] done\n  [ ] child\n☐ sign\n", ["bare", "child", "sign"]),
        ("Server:\n- [ ] a\n\n**Page**\n- [ ] b\n", ["a", "b"]),
        ("- [ ] a\n\nAcceptance criteria:\n- [ ] fast\n", ["a\n\nAcceptance criteria:\n- [ ] fast"]),
        ("- [ ] port the parser\n\n## Done when\n\n- [ ] green\n", ["port the parser"]),
        (
            "## Task 1\na\n## Checkpoint\n- [ ] green\n## Task 2\n",
            ["Task 1\na\n## Checkpoint\n- [ ] green", "Task 2"],
        ),
    ],
    ids=[
        "optional",
        "in-progress",
        "open-child",
        "plain-parent",
        "flat-subtasks",
        "plain-sibling",
        "bare",
        "labels",
        "own-criteria",
        "plan-criteria",
        "checkpoint",
    ],
)
def test_open_tasks_of_every_kind(tabq, import_file, content, texts):
    import_file("tasks.md", content)
    assert tabq.texts() == texts


@pytest.mark.parametrize("name", ["TODO.md", "TODO.txt", "TODO"])
@pytest.mark.parametrize(
    "content",
    [
        "- a\n- b\n- c\n\n---\n\nLast updated: 3 May 2026\n",
        "- a\n- b\n- c\n---\n*Kept by the release team*\n",
        "TODO\n----\n\n- a\n- b\n- c\n",
        "TODO\n---\n- a\n- b\n\nSome day\n--------\n* c\n",
        "## Now\n- a\n- b\n\n---\n\n## Later\n- c\n",
        "# Plan\n\n- [ ] a\n- [x] done\n- [ ] b\n- [ ] c\n",
        "- a\n- ~~struck~~\n- b\n- ✅ ticked\n- c\n\n## Done\n\n- old\n",
        "Server:\n\n\t- a\n\t- b\n\nPage:\n\n\t- c\n",
        "TODO:\n-a\n-\u00a0b\n• c\n",
    ],
    ids=[
        "footer",
        "italic-footer",
        "underline",
        "underlines",
        "decoration",
        "checklist",
        "finished",
        "indented",
        "typed",
    ],
)
def test_a_list_gives_its_items_under_any_name(tabq, import_file, name, content):
    import_file(name, content)
    assert tabq.texts() == ["a", "b", "c"]


def test_plain_lines_lose_their_titles_and_finished_work(tabq, import_file):
    import_file("TODO", "Important\n---------\n\na\n    and more\nb\n\nLater:\n\tc\n\nDONE:\n\told\n")
    assert tabq.texts() == ["a\n    and more", "b", "c"]


def test_an_item_that_ends_with_a_tick_or_done_is_open(tabq, import_file):
    import_file("prompts.txt", "show a ✅\nthen reply DONE\nport it (done)\n")
    assert tabq.texts() == ["show a ✅", "then reply DONE"]


def test_a_table_in_plain_text_has_an_item_in_each_row(tabq, import_file):
    import_file("TODO", "Id   What\n------------\n1    port\n2    test\n\n------------\n")
    assert tabq.texts() == ["1    port", "2    test"]


def test_a_list_item_keeps_its_code_and_its_criteria(tabq, import_file):
    import_file("plan.md", "1. build\n\n```\nmake\n```\n\n2. port\n3. Acceptance: it runs\n")
    assert tabq.texts() == ["build\n\n```\nmake\n```", "port\n3. Acceptance: it runs"]


def test_prompts_between_rules_lose_only_the_footer(tabq, import_file):
    import_file("prompts.md", "Fix these:\n- a\n- b\n\n---\n\nThen tag it.\n\n---\n\nLast updated in May\n")
    assert tabq.texts() == ["Fix these:\n- a\n- b", "Then tag it."]


def test_standard_input_takes_the_name_of_a_file(tabq):
    assert "tool.py" in tabq.run("import", "-", "--name", "tool.py", input="x = 1\n", status=2).stderr
    tabq.run("import", "-", "--name", "plan.txt", input="# Plan\n- [ ] a\n- [x] b\n")
    assert tabq.texts() == ["a"]


def test_opening_prose_is_quoted_with_the_option_that_keeps_it(tabq, import_file):
    content = "# Plan\n\nNever touch vendor/\n\n## Now\n\n- [ ] a\n- [ ] /compact\n"
    error = import_file("plan.md", content).stderr
    assert "> Never touch vendor/" in error
    assert "--preamble" in error
    assert "vendor" not in import_file("plan.md", content, "--preamble").stderr
    assert tabq.texts() == ["a", "/compact", "Never touch vendor/\n\na", "/compact"]


def test_quoted_prose_cannot_drive_the_terminal(import_file):
    assert "\x1b" not in import_file("plan.md", "Be \x1b[2J careful.\n\n- [ ] a\n").stderr


@pytest.mark.parametrize(
    ("content", "choice"),
    [
        ("- [ ] a\n\n## Cache\n\n" + PROSE * 2, "--split headings"),
        ("- [ ] a\n\n## Later\n\n- b\n- c\n- d\n", "--split lists"),
        ("- [x] a\n\nThese are left to do, in any order:\n\n- b\n- c\n", "--split lists"),
        (PROSE * 8 + "- [ ] a\n", "--preamble"),
        ("## Cache\n\n" + PROSE + "## Acceptance criteria\n\n- [ ] fast\n", "--split tasks"),
        (
            "## Cache\nAdd one.\n- LRU\n- 1 GB at most\n## Logs\nRotate.\n- daily\n- zipped\n",
            "--split headings",
        ),
        ("- a\n- b\n\n---\n\nThen deploy it.\n", "--split rules"),
        ("# Design\n\n## Overview\n\nA cache.\n\n---\n\n## Build\n\nAdd it.\n", "--split rules"),
        ("## Manual\n*\n## Tests\n*\n", "--split headings"),
        ("- a\n+ b\n- c\n", "--split lists"),
        ("export\nadd tests\nmake folders\n- data\n- logs\n", "--split lines"),
        ("Remove the page that says that it worked, as it only slows\nthings down.\n", "--split paragraphs"),
    ],
    ids=[
        "prose",
        "list",
        "after-done",
        "opening",
        "criteria",
        "sections",
        "mixed-rules",
        "design",
        "empty-lists",
        "plus",
        "unmarked",
        "wrapped",
    ],
)
def test_an_unclear_file_is_refused_with_a_choice_that_works(tabq, import_file, content, choice):
    assert choice in import_file("plan.txt", content, status=2).stderr
    assert not tabq.state_dir.exists()
    import_file("plan.txt", content, *choice.split())
    assert tabq.texts()


def test_a_dry_run_in_json_has_the_items_and_what_is_left_out(tabq, import_file):
    plan = json.loads(import_file("plan.md", SECTIONS, "--dry-run", "--json", "--park").stdout)
    assert [item["text"] for item in plan["items"]] == SECTION_ITEMS
    assert [(item["line"], item["heading"]) for item in plan["items"]] == [
        (7, "Phase 1"),
        (13, "Phase 1"),
        (32, "Phase 2"),
    ]
    assert plan["items"][0]["options"] == {"park": True}
    assert plan["preamble"] == "Never touch vendor/."
    assert {"what": "finished section", "count": 2} in plan["passed_over"]
    assert not tabq.state_dir.exists()


def test_a_long_file_reads_as_its_parts_do(import_file):
    task = "- [x] old\n  - [ ] child\n- [ ] a\n\n```\n" + "- [ ] code\n" * 700 + "```\n\n"
    plan = json.loads(
        import_file("plan.md", task * 9 + "- [ ] b\n" + "  more\n" * 5000, "--dry-run", "--json").stdout
    )
    assert [item["text"].count("\n") for item in plan["items"]] == [0, 703] * 9 + [5000]


def test_a_long_paragraph_stays_with_its_task(import_file):
    content = "- [ ] a\n\nlog:\n" + "2. line\n" * 5000 + "\n- [ ] b\n"
    plan = json.loads(import_file("plan.md", content, "--dry-run", "--json").stdout)
    assert [item["text"].count("\n") for item in plan["items"]] == [5002, 0]


def test_an_export_comes_back_whole_however_its_items_look(tabq, import_file):
    texts = [
        "3. Forms",
        "3.1 Login",
        "✅ shipped",
        "* 2.2 starred",
        "Acceptance: fast",
        "a\n[ ] b\n-c\n## Task 1",
    ]
    import_file("back.md", "".join("- [ ] " + text.replace("\n", "\n  ") + "\n" for text in texts))
    assert tabq.texts() == texts


def test_a_heading_loses_only_its_marks(tabq, import_file):
    import_file(
        "plan.md", "## Task 1: port to C#\n## **Task 2:** lint **/*.py ##\nTask 3: tag\n-----------\n"
    )
    assert tabq.texts() == ["Task 1: port to C#", "Task 2: lint **/*.py", "Task 3: tag"]
