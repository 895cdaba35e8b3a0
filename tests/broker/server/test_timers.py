"""Repeats, due items and autostart go on time in a tab that nobody opens."""

import os

import pytest

from broker import files
from support.process import eventually


def run_once(tabq, **settings):
    """Teaches the tab an agent that writes its umask, home and first prompt to the file that is returned."""
    for key, value in {"boot_grace": "0", "spacing": "0", "settle": "0"}.items():
        tabq.run("set", key, value)
    agent = """test -e armed || exit 0
               report() { "$TABQ_PROGRAM" report "$1"; }
               report idle; read -r line; report working; report done
               echo "$(umask) $HOME $line" >draft; mv draft got"""
    tabq.run("run", "--profile", "generic", "--", "sh", "-c", agent)
    (tabq.cwd / "armed").touch()
    for key, value in settings.items():
        tabq.run("set", key, value)
    return tabq.cwd / "got"


@pytest.mark.parametrize("reboot", [False, True])
def test_a_repeat_is_queued_and_journaled_with_no_client(tabq, reboot):
    clock = tabq.drive_clock()
    tabq.run("every", "1h", "the hourly prompt")
    if reboot:
        files.reboot(tabq)
        tabq.run("broker", "start")
    clock.advance(3600)
    eventually(lambda: files.ITEM in [record.kind for record in files.records(files.journal(tabq))])
    files.reboot(tabq)
    assert tabq.texts() == ["the hourly prompt"]


@pytest.mark.parametrize("order", [["every", "1h"], ["add", "--in", "1h"]], ids=["repeat", "due item"])
@pytest.mark.parametrize("set_by", ["set", "config"])
def test_autostart_goes_on_after_a_reboot(tabq, order, set_by):
    clock = tabq.drive_clock()
    if set_by == "config":
        tabq.config.write_text("autostart = true\n")
    got = run_once(tabq, **({"autostart": "true"} if set_by == "set" else {}))
    tabq.run(*order, "wake up")
    files.reboot(tabq)
    tabq.run("broker", "start")
    clock.advance(3600)
    eventually(got.exists)
    tabq.run("kill", status=None)
    assert got.read_text().endswith(" wake up\n")


def test_a_tab_with_no_timer_gets_no_segment_until_it_is_opened(tabq):
    clock = tabq.drive_clock()
    tabq.add("waits", "-t", "plain")
    tabq.run("every", "1h", "repeats")
    files.reboot(tabq)
    tabq.run("broker", "start")
    clock.advance(3600)
    eventually(lambda: files.ITEM in [record.kind for record in files.records(files.journal(tabq))])
    assert list(tabq.runtime_dir.iterdir()) == [files.segment(tabq)]


def test_an_autostarted_agent_has_the_umask_home_and_shell_of_its_last_run(tabq):
    before = os.umask(0)
    try:
        tabq.run("broker", "start", env={"HOME": str(tabq.cwd), "SHELL": "/bin/false"})
        tabq.env["SHELL"] = "/bin/sh"
        os.umask(0o027)
        got = run_once(tabq, autostart="true")
    finally:
        os.umask(before)
    tabq.add("go")
    eventually(got.exists)
    tabq.run("kill", status=None)
    assert got.read_text() == f"0027 {tabq.home} go\n"
