"""The Qt adapter, in a real event loop of another process."""

from support.process import TIMEOUT_S, Lines

SCRIPT = """
from PyQt6.QtCore import QCoreApplication
from tabq.qt import Notifier

app = QCoreApplication([])
notifier = Notifier(tab)
notifier.changed.connect(lambda status: print(status.items, status.hold))
notifier.failed.connect(lambda error: (print(error.code), notifier.close(), app.quit()))
app.exec()
"""


def test_a_signal_follows_changes_and_time_and_ends_at_a_drop(instance, tab, python):
    child = python(SCRIPT)
    lines = iter(Lines(child.stdout).next, None)
    assert next(lines) == "0 no-agent"
    tab.push("a")
    assert "1 no-agent" in lines
    tab.own(defaults={"boot_grace": 0.3})
    assert "1 booting" in lines
    tab.report("idle")
    assert "1 None" in lines
    tab.disown()
    instance.run("drop", "--force")
    assert "not-found" in lines
    assert child.wait(TIMEOUT_S) == 0
    assert child.stderr.read() == ""
