"""Profiles classify the real agents' screens that tests/agents/record made. The labels are model-labelled."""

import json
import lzma
from collections import Counter
from pathlib import Path

import pytest

SCREENS = Path(__file__).with_name("screens")
HEADER = '{"version": 2, "width": 20, "height": 5}\n'


@pytest.mark.parametrize("folder", [".", "other-sizes"])
@pytest.mark.parametrize("agent", ["claude", "codex", "pi", "gemini", "opencode"])
def test_recorded_screens(tabq, agent, folder):
    lines = lzma.decompress((SCREENS / folder / f"{agent}.casts.xz").read_bytes()).splitlines(keepends=True)
    sizes, wrong = Counter(), []
    for header, output in zip(lines[::2], lines[1::2], strict=True):
        about = json.loads(header)
        (tabq.cwd / "one.cast").write_bytes(header + output)
        verdict = tabq.run("inspect", "--profile", agent, "one.cast").stdout.strip()
        label = about["title"].partition(":")[0]
        sizes[about["width"], about["height"]] += 1
        # The words that name a picker, or a dialog on a narrow screen, may be cut off. The tab still holds.
        may_lack_words = label == "picker" or (label == "dialog" and about["width"] < 64)
        if verdict != label and not (verdict == "unknown" and may_lack_words):
            wrong.append(f"{about['title']} at {about['width']} columns is {verdict}")
    assert not wrong
    assert set(sizes) >= ({(50, 18), (100, 30), (160, 50)} if folder == "." else {(80, 24), (132, 43)})
    assert min(sizes.values()) >= 40


def test_explain_prints_the_screen_and_the_rule_that_failed(tabq):
    (tabq.cwd / "x.cast").write_text(HEADER + '[0, "o", "> new look"]\n')
    said = tabq.run("inspect", "--profile", "claude", "--explain", "x.cast").stdout
    assert said.startswith("> new look\n")
    assert "unknown, by the profile claude: no box.rule is below the cursor" in said


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("", "it is empty"),
        ("hello\n", "bad.cast:1: not an asciicast v2 header"),
        ('{"version": 2, "width": 99999, "height": 5}\n', "bad.cast:1: a screen of 99999x5"),
        (HEADER + '[0, "o", "x"]\n[0, "o"\n', "bad.cast:3: not an asciicast event"),
        (HEADER + '[0, "r", "wide"]\n', "bad.cast:2: a screen of 0x0"),
    ],
)
def test_a_bad_recording_is_refused_with_its_line(tabq, content, complaint):
    (tabq.cwd / "bad.cast").write_text(content)
    assert complaint in tabq.run("inspect", "--profile", "claude", "bad.cast", status=2).stderr
