"""Waiting for what becomes of a tab's items."""


def drained(tabq, **limits):
    """Waits for the queue to empty or stop, and returns the log as (text, outcome)."""
    listing = tabq.until(lambda ls: not ls["items"] or ls["hold"] == "stopped", **limits)
    assert not listing["items"], tabq.run("why", "--screen").stdout
    return [(turn["text"], turn["outcome"]) for turn in tabq.json("log")]


def stopped(tabq, **limits):
    """Waits for an item to stop, and returns its outcome."""
    listing = tabq.until(lambda ls: not ls["items"] or ls["hold"] == "stopped", **limits)
    assert listing["items"], "the queue drained"
    return listing["items"][0]["outcome"]


def all_ok(*texts):
    return [(text, "ok") for text in texts]
