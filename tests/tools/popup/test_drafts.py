"""What a person has typed stays, and so do an item's terms."""

from support.process import kill_and_wait


def items(tabq):
    return [(item["text"], item["state"]) for item in tabq.json("ls")["items"]]


def test_an_edit_outlives_esc_another_edit_and_its_item(tabq, open_popup):
    id = tabq.add("old")
    tabq.add("other")
    popup = open_popup()
    popup.press("x", "alt+l", "Home", "Return", "1", "Escape", "y")
    popup.shows(text="xy")
    popup.press("alt+l", "Return", "2")
    popup.shows(text="old12")
    popup.press("alt+l", "End", "Return")
    popup.shows(text="other")

    tabq.run("rm", id)
    popup.click("Unsaved: #1")
    popup.click("Save")
    popup.click("Queue")
    popup.shows(text="xy")
    assert items(tabq) == [("other", "queued"), ("old12", "queued")]


def test_a_text_added_in_place_of_a_parked_item_has_its_terms(tabq, open_popup):
    id = tabq.add("old", "--park", "--check", "make")
    popup = open_popup()
    popup.press("alt+l", "Home", "Return", "1")
    popup.shows(text="old1")
    tabq.run("rm", id)
    popup.press("alt+Return")
    popup.shows_error("has gone")
    popup.click("Queue")
    popup.shows(rows=["old1 · #2 · parked · check"])


def test_esc_twice_leaves_the_way_back_to_the_text(open_popup):
    popup = open_popup()
    popup.press("a", "Escape", "Escape", "ctrl+z", "End", "b")
    popup.shows(text="ab")


def test_the_text_of_a_killed_popup_is_parked_by_the_next(tabq, open_popup):
    killed = open_popup()
    killed.type("unsent")
    killed.shows(text="unsent")
    open_popup().shows(rows=[], error="")
    kill_and_wait(killed.process.pid)
    open_popup().shows_error("is now parked")
    open_popup()
    assert items(tabq) == [("unsent", "parked")]
