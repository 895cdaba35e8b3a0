"""Changing the queue in the popup."""

import subprocess
import sys

from support.instance import BUILD_DIR
from tools.popup.desktop import SOURCES


def test_the_keyboard_alone_does_everything_and_it_is_on_disk(tabq, open_popup):
    for text in ("one", "two", "three"):
        tabq.add(text)
    popup = open_popup()
    popup.type(" four\rlines ")
    popup.press("alt+Return")
    popup.lists("one", "two", "three", "four")
    popup.type("unsent")

    popup.press("alt+l", "Home", "Down", "Return")
    popup.shows(text="two")
    popup.type(" more")
    popup.press("alt+Return")
    popup.shows(text="unsent")
    popup.press("alt+Down", "alt+Down", "alt+Down", "alt+Up")
    popup.lists("one", "three", "two more", "four")
    popup.press("alt+l", "shift+Down", "alt+m", "alt+n")
    popup.lists("two more", "one", "three")
    popup.press("Down", "alt+k", "Down", "Delete")
    popup.shows(rows=["two more · #2 · now · 4 lines", "one · #1 · parked"])
    popup.offers("Pause")
    popup.press("alt+p")
    popup.offers("Resume")
    popup.press("ctrl+q")
    assert popup.process.wait() == 0

    tabq.kill_broker()
    tabq.delete_segments()
    listing = tabq.json("ls")
    assert listing["paused"]
    assert [(item["text"], item["state"]) for item in listing["items"]] == [
        ("two more\n\nfour\nlines", "queued"),
        ("one", "parked"),
        ("unsent", "parked"),
    ]


def test_dragging_reorders(tabq, open_popup):
    for text in "abcd":
        tabq.add(text)
    popup = open_popup()
    popup.lists(*"abcd")
    popup.drag(0, onto=2, offset=10)
    popup.lists(*"bcad")
    popup.shows(selected=[2], dragging=False)
    popup.press("shift+Down")
    popup.shows(selected=[2, 3])
    popup.drag(3, onto=0, offset=-10)
    popup.lists(*"adbc")
    assert tabq.texts() == list("adbc")


def test_a_conflict_keeps_the_text(tabq, open_popup):
    id = tabq.add("first")
    popup = open_popup()
    popup.press("alt+l", "Home", "Return")
    popup.type(", mine")
    popup.shows(text="first, mine")
    tabq.run("edit", id, "theirs")
    popup.press("alt+Return")
    assert popup.shows_error("was changed meanwhile")["text"] == "first, mine"
    assert tabq.texts() == ["theirs"]

    tabq.run("rm", id)
    popup.offers("Save")
    popup.press("alt+Return")
    assert popup.shows_error("has gone meanwhile")["text"] == "first, mine"
    popup.click("Queue")
    popup.shows(text="", error="")
    assert tabq.texts() == ["first, mine"]

    popup.type("too late")
    popup.shows(text="too late")
    tabq.run("drop", "--force")
    assert popup.shows_error("was dropped")["text"] == "too late"


def test_labels_due_times_and_canned_prompts(tabq, open_popup):
    tabq.add("the long text", "--label", "<b>Nightly</b>", "--at", "2099-01-02T03:04:00Z")
    tabq.run("set", "canned.2", "Test & commit")
    popup = open_popup("--theme", "dark", env={"TZ": "UTC-2"})
    shown = popup.shows(rows=["<b>Nightly</b> · #1 · queued · due 2099-01-02 05:04"])
    assert shown["background"] < 64
    popup.offers("2  Test && commit")
    tabq.run("set", "canned.9", "Go on")
    popup.until(lambda shown: "9  Go on" in shown["buttons"])
    popup.press("alt+1", "alt+9")
    popup.lists("Go on", "<b>Nightly</b>")


def test_a_due_time_is_changed_refused_if_it_has_passed_and_taken_away(tabq, open_popup):
    tabq.add("later", "--at", "2099-01-02T03:04:00Z")
    popup = open_popup(env={"TZ": "UTC-2"})

    def enter(time):
        popup.press("alt+d", "ctrl+a", "BackSpace")
        popup.type(time)
        popup.click("Save")

    popup.press("alt+l", "Home", "Return")
    enter("2020-01-01 09:00")
    popup.shows_error("has passed")
    enter("2098-01-01 09:00")
    popup.shows(rows=["later · #1 · queued · due 2098-01-01 09:00"])
    assert tabq.json("ls")["items"][0]["due_at"] == "2098-01-01T07:00:00.000Z"
    popup.press("alt+l", "Return")
    enter("")
    popup.shows(rows=["later · #1 · queued"])


def test_a_long_queue_is_paged_and_the_selection_stays_on_its_item(tabq, open_popup):
    tabq.run("import", "--format", "text", "-", input="".join(f"job {n}\n" for n in range(1, 100_001)))
    popup = open_popup()
    popup.press("alt+l", "End", "Up")
    popup.shows(selected=[99_998])
    tabq.run("pop")
    assert popup.shows(selected=[99_997])["rows"][-1].startswith("job 100000")
    tabq.run("rm", 99_999)
    popup.shows(selected=[])


def test_it_says_why_it_cannot_start(tabq):
    def run(*options, **env):
        env = {**tabq.env, "PYTHONPATH": SOURCES, "TABQ_BUILD_DIR": str(BUILD_DIR), **env}
        done = subprocess.run([sys.executable, "-m", "tabq_popup", *options], env=env, capture_output=True)
        return done.returncode, done.stderr.decode().splitlines()[-1]

    assert run() == (1, "tabq: cannot open a window; check DISPLAY, or use tabq top")
    assert run("-t", " ", QT_QPA_PLATFORM="offscreen") == (2, "tabq: the tab name is blank")
