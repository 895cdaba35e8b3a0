"""config.toml gives the defaults of a tab's settings."""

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
