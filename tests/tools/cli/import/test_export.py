"""What export writes, import reads back."""

import json
import random

import pytest

INDENTS = ["", "", " ", "  ", "    ", "      ", "\t", " \t", "\t  "]
PIECES = [
    *[
        "",
        "",
        "word",
        "界 ",
        "```",
        "~~~",
        "````sh",
        "---",
        "===",
        "***",
        "- [ ] task",
        "- [x] done",
        "[ ] box",
    ],
    *[
        "[x]",
        "1. one",
        "-",
        "> quote",
        "# title",
        "<pre>",
        "<!--",
        "[ref]: /url",
        "(a)",
        "\\",
        '"',
        "\u00a0x",
        "-[ ] x",
    ],
]


def hard_texts():
    rng = random.Random(6)
    texts = (
        "\n".join(rng.choice(INDENTS) + rng.choice(PIECES) for _ in range(rng.randint(1, 6))).strip(" \t\n")
        for _ in range(3000)
    )
    return [text for text in texts if text]


@pytest.mark.parametrize("format", ["md", "jsonl"])
def test_any_text_comes_back_the_same(tabq, import_file, format):
    texts = hard_texts()
    import_file("texts.json", json.dumps(texts))
    exported = tabq.run("export", "--format", format).stdout
    import_file(f"back.{format}", exported, "-t", "file")
    tabq.run("import", "-", "-t", "pipe", input=exported)
    assert tabq.texts("-t", "file") == texts
    assert tabq.texts("-t", "pipe") == texts


def test_markdown_is_a_checklist_and_says_what_it_leaves_out(tabq):
    tabq.add("one\n\ntwo", "--fresh")
    tabq.add("three")
    done = tabq.run("export")
    assert done.stdout == "- [ ] one\n\n  two\n- [ ] three\n"
    assert "options of 1 item; --format jsonl" in done.stderr


def test_json_lines_keep_the_options(tabq, import_file):
    own = {"text": "a", "attributes": {"devhost.entry": "{}"}}
    import_file("own.jsonl", json.dumps(own))
    tabq.add("b", "--park", "--raw", "--fresh", "--as-file", "--key", "k", "--in", "1h", "--label", "B")
    tabq.add("c", "--after", 2, "--if", "true", "--check", "make", "--repair", 2, "--meta", "a=b=c")
    exported = tabq.run("export", "--format", "jsonl").stdout

    def essence(*tab):
        return [(i["text"], i["state"], i["due_at"], i["attributes"]) for i in tabq.json("ls", *tab)["items"]]

    tabq.add("takes the first id", "-t", "copy")
    import_file("back.jsonl", exported, "-t", "copy", "--allow-commands")
    expected = essence()
    expected[2][3]["after"] = "3"
    assert essence("-t", "copy")[1:] == expected
