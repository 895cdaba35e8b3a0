"""top beside `tabq work`."""

from support.work import set_aside

TOO_SOON = "only just appeared"


def test_it_shows_the_workers_and_what_became_of_each_item(tabq, pane, busy_tab):
    top = pane("tabq top", columns=110, rows=30)
    top.shows("claude ×3", "6 (2 set aside)", "item 5  working", "item 7  asking", "Finished")
    top.shows("Tidy the imports (changed nothing)", "Write the docs (denied WebFetch)")
    top.shows("set aside (blocked)       Deploy it  the agent was denied Bash: make deploy")
    assert "A attach" not in top.shows("r retry 3  s skip 3")
    top.press("A")
    top.shows("Workers have no terminal")
    top.press("Tab", "Down", "Down", "Down")
    top.shows("Item 3 is set aside (check-failed)", "line 30", r"\x1b]0;title\x07", "`tabq show -t test 3`")
    assert top.format("pane_title") != "title"
    top.resize(50, 12)
    top.shows("item 7  asking", "2 more workers")
    pane("tabq attach").shows("the workers have no terminal", "exit 1")


def test_the_keys_act_on_the_set_aside_item_at_the_cursor(tabq, pane, busy_tab):
    top = pane("tabq top", rows=30)
    top.shows("r retry 3")
    top.press("Tab", "End", "Up")
    top.shows("r retry 4  s skip 4", "I may not.")
    # The second press must not reach item 3, which the status offers.
    top.press("r", "r")
    top.shows(TOO_SOON)
    assert set_aside(tabq) == {3: "check-failed"}

    later = pane("tabq top", rows=30)
    later.shows("s skip 3")
    later.press("s")
    later.shows("Skipped item 3.", "3  check-failed")
    assert set_aside(tabq) == {}
