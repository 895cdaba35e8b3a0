"""Desktop notifications, on a bus and a notification server of the test's own."""

import html
import json
import sys
from pathlib import Path

import pytest

from support.agent_control import with_message
from support.bus import private_bus, serving
from support.outcomes import all_ok, drained


@pytest.fixture
def bus(tabq):
    with private_bus(tabq) as address:
        yield address


@pytest.fixture
def shown(bus):
    """Waits for the next notification."""
    with serving(sys.executable, Path(__file__).with_name("notification_server.py"), bus) as lines:
        yield lambda: json.loads(lines.next(10) or pytest.fail("no notification came"))


@pytest.mark.parametrize("variable", ["DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR"])
def test_a_stop_reaches_the_desktop_by_default_and_its_text_stays_text(tabq, start, bus, shown, variable):
    tabq.env[variable] = str(tabq.runtime_dir) if variable == "XDG_RUNTIME_DIR" else bus
    words = """<a href="x">é</a> &amp; $(touch ran) `touch ran` '" --help"""
    tabq.add("job")
    start(replies=["working", with_message("error", words)])
    note = shown()
    assert (note["signature"], note["application"], note["title"]) == ("susssasa{sv}i", "tabq", "tabq: test")
    assert "<" not in note["body"]
    message, fix = html.unescape(note["body"]).split("\n")
    assert words in message
    assert fix == tabq.json("ls")["fix"]
    assert not (tabq.cwd / "ran").exists()
    tabq.run("skip")
    assert shown()["body"] == "The queue has drained."


def test_the_desktop_can_be_left_out(tabq, start, bus, shown, inbox):
    tabq.env["DBUS_SESSION_BUS_ADDRESS"] = bus
    tabq.run("set", "notify_desktop", "off")
    tabq.add("job")
    start(replies=["working", "error"])
    assert inbox.event() == "stopped"
    tabq.run("set", "notify_desktop", "default")
    tabq.run("skip")
    assert shown()["body"] == "The queue has drained."


def test_a_bus_with_no_desktop_disturbs_nothing(tabq, start, bus):
    tabq.env["DBUS_SESSION_BUS_ADDRESS"] = bus
    user = start()
    tabq.add("one")
    user.expect(b"test: The queue has drained.")
    tabq.add("two")
    assert drained(tabq) == all_ok("one", "two")
    assert b"failed" not in user.output
