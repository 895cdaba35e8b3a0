"""Desktop notifications, on a bus and a notification server of the test's own."""

import contextlib
import html
import json
import subprocess
import sys
from pathlib import Path

import pytest

from support.agent_control import with_message
from support.outcomes import all_ok, drained
from support.process import Lines

# It names no folder of services, so the bus can start nothing that is installed on the machine.
BUS_CONFIG = """<busconfig><type>session</type><listen>{address}</listen><policy context="default">
<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>"""


@contextlib.contextmanager
def serving(*command):
    """Gives the lines that follow the first, which says that the program is ready."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, env={"PATH": "/usr/bin:/bin"}) as process:
        try:
            lines = Lines(process.stdout)
            assert lines.next(), f"{command[0]} did not start"
            yield lines
        finally:
            process.kill()


@pytest.fixture
def bus(tabq):
    address = f"unix:path={tabq.runtime_dir}/bus"
    config = tabq.home / "bus.conf"
    config.write_text(BUS_CONFIG.format(address=address))
    with serving("dbus-daemon", f"--config-file={config}", "--print-address"):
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
