"""No verb keeps several copies of a tab's items in memory."""

import json
import subprocess
import sys

import pytest

COUNT = 30_000
TEXT_BYTES = 190
FORMS = {
    "plan.txt": lambda texts: "".join(f"{text}\n" for text in texts),
    "plan.md": lambda texts: "".join(f"- [ ] {text}\n" for text in texts),
    "plan.jsonl": lambda texts: "".join(json.dumps({"text": text}) + "\n" for text in texts),
    "plan.json": lambda texts: json.dumps([{"text": text} for text in texts]),
}


# A child starts with its parent's peak, so the verb's parent is a bare Python, and not pytest.
MEASURE = """
import os, sys
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
print(usage.ru_maxrss * 1024)
sys.exit(status != 0)
"""


def peak_bytes(tabq, *args):
    """The peak resident size, with the pages of the tab that the verb touched."""
    argv = [sys.executable, "-S", "-c", MEASURE, *tabq.argv(*args)]
    return int(subprocess.check_output(argv, env=tabq.env, cwd=tabq.cwd))


def save(tabq, name, count):
    (tabq.cwd / name).write_text(FORMS[name]([f"job {n} ".ljust(TEXT_BYTES, "x") for n in range(count)]))


@pytest.mark.parametrize("name", FORMS)
def test_import_takes_at_most_three_times_the_text(tabq, name):
    save(tabq, name, 1)
    idle = peak_bytes(tabq, "import", name, "-t", "small")
    save(tabq, name, COUNT)
    assert peak_bytes(tabq, "import", name) - idle <= 3 * COUNT * TEXT_BYTES
    assert tabq.json("show", COUNT)["text"].startswith(f"job {COUNT - 1} ")


def test_listing_takes_at_most_three_times_the_text(tabq):
    tabq.add("one", "-t", "small")
    save(tabq, "plan.txt", COUNT)
    tabq.run("import", "plan.txt", "--format", "text")
    for verb in (["ls"], ["ls", "--json"], ["export"], ["export", "--format", "jsonl"]):
        idle = peak_bytes(tabq, *verb, "-t", "small")
        assert peak_bytes(tabq, *verb) - idle <= 3 * COUNT * TEXT_BYTES, verb
