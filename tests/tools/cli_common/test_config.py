"""config.toml gives the defaults of a tab's settings."""

import re
import shutil

import pytest

CONFIG = """\
Countdown = "12s"
max-turns = 20
canned = ["go on", "commit", "push"]

[defaults]
hold_on_question = true
stop_at = 23:30:00

[tabs."My Web"]
countdown = "1s"
canned = ["deploy"]

[web]
port = 1

[[services]]
name = "shop"

[actions.fix]
kind = "agent"
"""


def test_the_file_gives_defaults_under_a_tab_s_own_settings(tabq):
    tabq.drive_clock()
    tabq.env["TZ"] = "UTC"
    tabq.config.write_text("\ufeff" + CONFIG, newline="\r\n")
    tabq.add("x")
    expected = {"countdown": "12s", "max_turns": "20", "hold_on_question": "true", "canned.3": "push"}
    assert (expected | {"stop_at": "2027-01-15T23:30:00.000Z"}).items() <= tabq.json("set").items()
    assert tabq.run("set").stdout.split()[:3] == ["countdown", "12s", "config"]

    tabq.run("set", "countdown", "3s")
    assert tabq.run("set", "countdown").stdout == "3s\n"
    tabq.run("set", "countdown", "default")
    assert tabq.run("set", "countdown").stdout == "12s\n"

    tabq.add("x", "-t", "my web")
    own = tabq.json("set", "-t", "my web")
    assert (own["countdown"], own["max_turns"], own["canned.1"]) == ("1s", "20", "deploy")
    assert "canned.2" not in own

    tabq.config.unlink()
    assert tabq.run("set", "countdown").stdout == "0s\n"


def test_run_takes_the_defaults_from_the_usual_place(tabq):
    del tabq.env["TABQ_CONFIG"]
    (tabq.home / ".config/tabq").mkdir(parents=True)
    (tabq.home / ".config/tabq/config.toml").write_text('boot_grace = "0s"\ncountdown = "1h"\n')
    tabq.run("pause")
    tabq.run("add", "x", env={"HOME": "/nonexistent"})
    tabq.run("resume")
    tabq.start("run", "--profile", "generic", "--", "sh", "-c", "tabq report idle; cat")
    assert tabq.until_hold("countdown")["deadline"]


def test_an_unchanged_file_changes_no_revision_and_a_past_stop_is_off(tabq):
    tabq.config.write_text("stop_at = 2001-01-01T00:00:00Z\nprefix = 'Be brief.'")
    tabq.add("x")
    revision = tabq.json("ls")["revision"]
    assert tabq.json("set")["stop_at"] == "off"
    assert tabq.json("ls")["revision"] == revision


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("countdown = 12s", "parsing"),
        ("countdown = 12", '"12" is not a duration'),
        ("countdwon = '1s'", 'no setting "countdwon"'),
        ("[default]\ncountdown = '1s'", "[defaults]"),
        ("canned = 'go on'", "must be an array"),
        (f"canned = {list('abcdefghij')}", "canned.10"),
        ("tabs = 1", "must be a table"),
        ("tabs.other.on_limit = 'retry'", '"retry"'),
    ],
)
def test_a_fault_names_the_file_and_the_line(tabq, content, cause):
    tabq.config.write_text("# Mine\n\n" + content)
    error = tabq.run("add", "x", status=2).stderr
    assert f"{tabq.config}, line 3: " in error
    assert cause in error
    assert not tabq.state_dir.exists()


def test_a_broken_file_keeps_no_one_from_reading_or_pausing(tabq):
    tabq.add("x")
    tabq.config.write_text("[[[")
    tabq.run("pause")
    assert tabq.json("ls")["paused"]


BRAKES = 'max_turns = 2\nnotify = "true"\nstop_at = "07:00"\n'


def effective_settings(tabq):
    """Reads them with no config file, so that reading does not change them."""
    return tabq.json("set", env={"TABQ_CONFIG": "/nonexistent/config.toml"})


@pytest.mark.parametrize("verb", ["add x", "every 1h x", "set spacing 1s", "set", "up"])
def test_a_verb_that_finds_no_file_changes_no_setting(tabq, tmp_path, verb):
    tabq.config.write_text(BRAKES)
    tabq.add("first")
    tabq.run(*verb.split(), env={"TABQ_CONFIG": "", "HOME": str(tmp_path)})
    assert (effective_settings(tabq)["max_turns"], effective_settings(tabq)["notify"]) == ("2", "true")
    listed = tabq.run("set", env={"TABQ_CONFIG": "", "HOME": str(tmp_path)}).stdout
    assert re.search(r"^max_turns +2 +config ", listed, re.MULTILINE)


def test_another_file_takes_over_only_when_asked_or_when_the_first_is_gone(tabq, tmp_path):
    tabq.config.write_text(BRAKES)
    tabq.add("first")
    (tmp_path / "other.toml").write_text("max_turns = 9")
    other = {"TABQ_CONFIG": str(tmp_path / "other.toml")}
    assert f"keeps the settings of {tabq.config}" in tabq.run("add", "x", env=other).stderr
    assert effective_settings(tabq)["max_turns"] == "2"
    tabq.run("set", env=other)
    assert effective_settings(tabq)["max_turns"] == "9"
    (tmp_path / "other.toml").unlink()
    tabq.add("last")
    assert effective_settings(tabq)["max_turns"] == "2"


def test_a_file_whose_folder_is_out_of_sight_is_not_taken_for_deleted(tabq):
    tabq.config.write_text(BRAKES)
    tabq.add("first")
    shutil.rmtree(tabq.config.parent)
    tabq.add("second")
    assert effective_settings(tabq)["max_turns"] == "2"
    assert tabq.json("set")["max_turns"] == "off"


def test_an_add_in_another_time_zone_does_not_move_the_stop(tabq):
    clock = tabq.drive_clock()
    tabq.env["TZ"] = "Europe/Berlin"
    tabq.config.write_text(BRAKES)
    tabq.add("first")
    tabq.run("add", "from cron", env={"TZ": "UTC"})
    assert effective_settings(tabq)["stop_at"] == "2027-01-16T06:00:00.000Z"
    clock.advance(86_400)
    tabq.add("for the next night")
    assert effective_settings(tabq)["stop_at"] == "2027-01-17T06:00:00.000Z"


def test_adding_does_not_restart_the_count_of_turns(tabq):
    tabq.config.write_text('max_turns = 2\nboot_grace = "0s"\nspacing = "0s"')
    tabq.start("run", "--", "bash", "--norc")
    for _ in range(2):
        tabq.add("true")
        tabq.run("wait")
    tabq.run("add", "true", env={"TABQ_CONFIG": "/nonexistent/config.toml"})
    assert "max_turns" in tabq.until_hold("paused")["notice"]


def test_a_file_that_is_a_device_is_not_taken_for_another(tabq):
    tabq.env["TABQ_CONFIG"] = "/dev/null"
    tabq.add("first")
    assert "keeps the settings" not in tabq.run("add", "second").stderr
