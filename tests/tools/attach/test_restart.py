"""retry --start, autostart, replay and the back-off."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from support.outcomes import all_ok, drained
from support.process import kill_and_wait

AGENT = [sys.executable, "-S", str(Path(__file__).with_name("echo_agent.py"))]


class Project:
    """A tab whose agent runs detached in a directory of its own."""

    def __init__(self, tabq, name="test", **settings):
        self.tabq, self.option = tabq, ("-t", name)
        self.folder = tabq.home / name
        self.folder.mkdir()
        for key, value in {"boot_grace": "0", "spacing": "0", "settle": "0", **settings}.items():
            tabq.run("set", *self.option, key, value)
        tabq.run("run", *self.option, "--detach", "--profile", "generic", "--", *AGENT, cwd=self.folder)
        tabq.until_hold(None, *self.option)

    def seen(self, field):
        events = map(json.loads, (self.folder / "seen").read_text().splitlines())
        return [event[field] for event in events if field in event]

    def hang_in(self, prompt):
        (self.folder / "hang").touch()
        self.tabq.add(prompt, *self.option)
        self.tabq.until(lambda ls: ls["started"], *self.option)

    def kill_runner(self):
        kill_and_wait(self.tabq.json("why", *self.option)["owner_pid"])

    def until_drained(self):
        self.tabq.until(lambda ls: not ls["items"], *self.option)


def test_retry_start_runs_the_same_command_in_the_same_place_and_keeps_no_environment(tabq):
    tabq.env["API_KEY"] = "first-secret"
    project = Project(tabq)
    project.hang_in("once more")
    tabq.run("kill")
    (project.folder / "hang").unlink()
    tabq.run("retry", "--start", env={"API_KEY": "second-secret"})
    assert drained(tabq) == all_ok("once more")
    assert project.seen("prompt") == ["once more"] * 2
    assert [env["API_KEY"] for env in project.seen("env")] == ["first-secret", "second-secret"]
    for file in [*tabq.state_dir.rglob("*"), *tabq.runtime_dir.rglob("*")]:
        assert not file.is_file() or b"-secret" not in file.read_bytes()


def test_retry_start_says_why_it_cannot(tabq):
    tabq.add("x", "-t", "new")
    assert "remembers no command" in tabq.run("retry", "--start", "-t", "new", status=2).stderr
    project = Project(tabq)
    tabq.run("kill")
    project.folder.rename(tabq.home / "moved")
    assert "cannot enter" in tabq.run("retry", "--start", status=1).stderr


def test_an_item_starts_the_agent_through_the_login_shell_however_long_it_is(tabq):
    tabq.env.update(SHELL="/bin/sh", API_KEY="the broker's")
    (tabq.home / ".profile").write_text("export LOGIN_KEY=mine TABQ_TAB=other\n")
    project = Project(tabq, "it's $(a) tab", autostart="true")
    tabq.run("kill", *project.option)
    prompt = "too long for a command line\n" * 30_000 + "the end"
    tabq.add(prompt, *project.option)
    project.until_drained()
    assert project.seen("prompt") == [prompt]
    env = project.seen("env")[1]
    assert (env.get("LOGIN_KEY"), env.get("API_KEY")) == ("mine", None)
    assert len(set(project.seen("umask"))) == 1


def test_autostart_waits_for_a_new_item_after_a_kill_and_for_a_scheduled_one(tabq):
    clock = tabq.drive_clock()
    killed, scheduled = Project(tabq, "a", autostart="true"), Project(tabq, "b", autostart="true")
    tabq.run("pause", *killed.option)
    tabq.add("old", *killed.option)
    tabq.run("kill", *killed.option)
    tabq.run("resume", *killed.option)
    scheduled.kill_runner()
    tabq.add("later", "--in", "1h", *scheduled.option)
    # Each of the broker's rounds takes the tabs in order.
    marker = Project(tabq, "c", autostart="true")
    marker.kill_runner()
    tabq.add("now", *marker.option)
    marker.until_drained()
    assert [len(project.seen("env")) for project in (killed, scheduled)] == [1, 1]

    clock.advance(3600)
    scheduled.until_drained()
    tabq.add("new", *killed.option)
    killed.until_drained()
    assert killed.seen("prompt") == ["old", "new"]


def test_an_autostart_that_fails_pauses_the_tab_and_says_why(tabq):
    project = Project(tabq, autostart="true")
    tabq.run("kill")
    project.folder.rename(tabq.home / "moved")
    tabq.add("waits")
    tabq.until(lambda ls: ls["paused"])
    assert "cannot enter" in tabq.run("why").stdout
    (tabq.home / "moved").rename(project.folder)
    tabq.run("resume")
    assert drained(tabq) == all_ok("waits")


def test_after_a_power_cut_up_replays_each_head_but_not_a_killed_tabs(tabq):
    projects = {
        name: Project(tabq, name, replay=str(name != "plain")) for name in ("killed", "plain", "replays")
    }
    for project in projects.values():
        project.hang_in("head")
        tabq.add("next", *project.option)
    tabq.run("kill", "-t", "killed")
    runners = [tabq.json("why", "-t", name)["owner_pid"] for name in ("plain", "replays")]
    for pid in runners:
        kill_and_wait(pid)
    tabq.kill_broker()
    tabq.delete_segments()
    for project in projects.values():
        (project.folder / "hang").unlink()

    assert tabq.run("up").stdout == "replays\n"
    projects["replays"].until_drained()
    assert projects["replays"].seen("prompt") == ["head", "head", "next"]
    for name in ("killed", "plain"):
        assert (tabq.json("ls", "-t", name)["hold"], projects[name].seen("prompt")) == ("stopped", ["head"])
    assert tabq.run("up").stdout == ""


@pytest.mark.parametrize("by", ["up", "autostart"])
def test_repeated_crashes_back_off_and_then_stop(tabq, by):
    clock = tabq.drive_clock()
    project = Project(tabq, replay="true", autostart=str(by == "autostart"))
    (project.folder / "crash").touch()
    tabq.add("poison")

    def crashed(times):
        tabq.until(lambda ls: ls["hold"] == "stopped" and len(project.seen("prompt")) >= times)
        tabq.until(lambda ls: not ls["owner_pid"])
        assert len(project.seen("prompt")) == times

    if by == "up":
        crashed(1)
        tabq.run("up")
    crashed(2)
    for times, back_off_s in enumerate([1, 2, 4, 8], start=2):
        up = tabq.start("up") if by == "up" else None
        clock.advance(back_off_s - 0.1)
        if up:
            pytest.raises(subprocess.TimeoutExpired, up.wait, 0.4)
        crashed(times)
        clock.advance(0.1)
        assert not up or up.wait() == 0
        crashed(times + 1)
    if by == "up":
        assert "5 times in a row" in tabq.run("up", status=1).stderr
    tabq.until(lambda ls: ls["paused"])
    assert "5 times in a row" in tabq.run("why").stdout

    (project.folder / "crash").unlink()
    tabq.run("retry", "--start")
    assert drained(tabq) == all_ok("poison")
