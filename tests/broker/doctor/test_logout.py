"""What tabq doctor says of logging out. A mount gives it its cgroup, and scripts answer for systemd."""

import json
import os
import pwd
import subprocess

import pytest

from broker.namespaces import unshare

SESSION = "0::/user.slice/user-1000.slice/session-3.scope"
MANAGER = "0::/user.slice/user-1000.slice/user@1000.service/app.slice/terminal-7.scope"
VERSION_1 = "2:cpu:/\n1:name=systemd:" + MANAGER.removeprefix("0::") + "\n0::/"
KILLS = "KillUserProcesses=yes\nKillExcludeUsers=other"
DESKTOP = "PartOf=a.target graphical-session.target"
USER = pwd.getpwuid(0).pw_name  # The doctor is root in its namespace.


@pytest.fixture
def logout(tabq, tmp_path):
    """Returns the findings on logging out, with the doctor and the `others` in that cgroup."""
    programs = tmp_path / "programs"
    programs.mkdir()
    tabq.env["PATH"] = f"{programs}:{tabq.env['PATH']}"
    file = tmp_path / "cgroup"
    file.touch()
    namespace = unshare("--mount", probe=["mount", "--bind", str(file), f"/proc/{os.getpid()}/cgroup"])

    def findings(cgroup, logind, unit="", others=()):
        file.write_text(cgroup + "\n")
        for name, answer in (("loginctl", logind), ("systemctl", unit)):
            (programs / name).write_text(f"#!/bin/sh\necho '{answer}'\n")
            (programs / name).chmod(0o755)
        script = 'for pid in $$ "$@"; do mount --bind "$0" /proc/$pid/cgroup; done; exec tabqd --check'
        command = [*namespace, "sh", "-ec", script, str(file), *map(str, others)]
        done = subprocess.run(command, env=tabq.env, capture_output=True, text=True, check=True)
        found = json.loads(done.stdout)["findings"]
        return [each for each in found if each["subject"] == "logout"]

    return findings


@pytest.mark.parametrize(
    ("cgroup", "logind", "unit"),
    [
        ("0::/", "", ""),
        ("0::/system.slice/cron.service", "Linger=no", ""),
        (MANAGER, "Linger=yes", "PartOf=\nBindsTo="),
        (SESSION, "KillUserProcesses=no\nKillExcludeUsers=other\nLinger=no", ""),
        (SESSION, "KillUserProcesses=yes", ""),  # Root is spared unless the list says otherwise.
        (SESSION, f"{KILLS} {USER}", ""),
        (SESSION, f"{KILLS}\nKillOnlyUsers={USER}2", ""),
    ],
)
def test_agents_that_will_survive(logout, cgroup, logind, unit):
    assert [each["level"] for each in logout(cgroup, logind, unit)] == ["ok"]


@pytest.mark.parametrize(
    ("cgroup", "logind", "unit", "reason", "fix"),
    [
        (MANAGER, "Linger=no", "", "your systemd user manager", "run loginctl enable-linger"),
        (VERSION_1, "Linger=no", "", "your systemd user manager", "run loginctl enable-linger"),
        (MANAGER, "Linger=yes", DESKTOP, "stops with the desktop", "systemd-run --user --scope"),
        (SESSION, f"{KILLS}\nLinger=yes", "", "logind is set to kill", "systemd-run --user --scope"),
        (
            SESSION,
            f"KillUserProcesses=no\nKillExcludeUsers=a\nKillOnlyUsers=b {USER}",
            "",
            "to kill",
            "linger",
        ),
        (SESSION, "", "", "loginctl did not answer", "enable-linger"),
        (MANAGER, "", "", "loginctl did not answer", "enable-linger"),
        (MANAGER, "Linger=yes", "", "systemctl or loginctl did not answer", "systemd-run --user --scope"),
    ],
)
def test_agents_that_may_end(logout, cgroup, logind, unit, reason, fix):
    [finding] = logout(cgroup, logind, unit)
    assert finding["level"] == "warning"
    assert reason in finding["text"]
    assert fix in finding["fix"]


def test_a_cgroups_name_is_never_a_command(logout, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    [finding] = logout(MANAGER.replace("terminal-7", "a';touch ran;'"), "Linger=yes")
    assert finding["level"] == "warning"
    assert not (tmp_path / "ran").exists()


def test_the_broker_and_running_agents_are_named(tabq, logout):
    runner = tabq.start("run", "--", "bash", stdout=subprocess.DEVNULL)
    tabq.add("true")
    tabq.run("wait")
    [finding] = logout(MANAGER, "Linger=no", others=[tabq.broker_pid(), runner.pid])
    agents = 'agents that you detach from here, and agents that autostart starts, and the agent of tab "test"'
    assert finding["text"].startswith(f"logging out ends {agents}: ")
