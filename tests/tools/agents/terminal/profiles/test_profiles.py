"""Choosing, listing, overriding and checking profiles."""

import json

import pytest
import tomllib

from support.outcomes import all_ok, drained

BUILTIN = ["bash", "claude", "codex", "gemini", "generic", "opencode", "pi", "quiet", "zsh"]


@pytest.fixture
def folder(tabq):
    path = tabq.config.with_name("profiles")
    path.mkdir()
    return path


@pytest.fixture
def launched(tabq):
    """Runs a command whose programs only write down how they were started, and returns that."""
    script = f'#!/bin/sh\nprintf "%s\\n" "$@" > {tabq.cwd}/args\n/usr/bin/env > {tabq.cwd}/env\n'
    for name in (
        "claude",
        "opencode",
        "npx",
        "npm",
        "other",
        "node_modules/@anthropic-ai/claude-code/cli.js",
    ):
        path = tabq.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(script)
        path.chmod(0o755)
    (tabq.cwd / "cc").symlink_to(path)
    tabq.env["PATH"] = f"{tabq.home}:{tabq.env['PATH']}"

    def run(command):
        tabq.run("run", "--", *command.replace("~", str(tabq.home)).split())
        args = (tabq.cwd / "args").read_text().replace(f"--plugin-dir={tabq.state_dir}/launch/claude", "OURS")
        lines = (tabq.cwd / "env").read_text().splitlines()
        return " ".join(args.split()), dict(line.split("=", 1) for line in lines)

    return run


def test_the_agent_is_found_behind_paths_and_launchers(launched):
    for command, args in {
        "~/claude -c": "OURS -c",
        "./cc": "OURS",
        "env A=1 nice -n 1 claude": "OURS",
        "npx -y @anthropic-ai/claude-code@2.1 -c": "-y @anthropic-ai/claude-code@2.1 OURS -c",
        "npx -p pi claude": "-p pi claude OURS",
        "npm exec -- claude": "exec -- claude OURS",
        "npm exec claude": "exec claude",
        "env -u claude other claude": "claude",
    }.items():
        assert launched(command)[0] == args, command


def test_env_cannot_take_the_tab_from_the_agent(launched):
    env = launched("env -i A=1 ~/claude")[1]
    assert (env["A"], env["TABQ_TAB"]) == ("1", "test")
    assert "HOME" not in env


def test_the_users_own_opencode_settings_are_kept(tabq, launched):
    ours = f"{tabq.state_dir}/launch/opencode/tabq.js"
    mine = '{"plugin":["mine"],"model":"m"}'
    wanted = {"plugin": ["mine", ours], "model": "m"}
    name = "OPENCODE_CONFIG_CONTENT"
    assert json.loads(launched(f"env {name}={mine} opencode")[1][name]) == wanted
    tabq.env[name] = mine
    assert json.loads(launched("opencode")[1][name]) == wanted
    tabq.env[name] = "{"
    assert f"adds to {name}, but yours is no JSON" in tabq.run("run", "--", "opencode", status=2).stderr


def test_the_builtin_profiles_are_listed_and_sound(tabq):
    assert [each["name"] for each in tabq.json("profile", "list")] == BUILTIN
    assert tabq.run("profile", "check").stdout.split() == [word for name in BUILTIN for word in (name, "ok")]
    assert "bash, " in tabq.run("profile", "show", "nosuch", status=2).stderr


def test_an_override_changes_only_its_keys(tabq, folder):
    before = tomllib.loads(tabq.run("profile", "show", "claude").stdout)
    (folder / "Claude.toml").write_bytes('\ufeff# Mine\r\n\r\n[box]\r\nprompt = ">> "\r\n'.encode())
    (folder / ".#Claude.toml").symlink_to("an editor's lock")
    before["box"]["prompt"] = ">> "
    assert tomllib.loads(tabq.run("profile", "show", "claude").stdout) == before
    assert tabq.run("profile", "list").stdout.split()[:2] == ["claude", "overridden"]
    for screen, verdict in (("─\r\n>> \r\n─\x1b[2;4H", "empty"), (">> ", "unknown")):
        events = [{"version": 2, "width": 20, "height": 5}, [0, "o", screen]]
        (tabq.cwd / "x.cast").write_text("\n".join(map(json.dumps, events)))
        assert tabq.run("inspect", "--profile", "claude", "x.cast").stdout == verdict + "\n"


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b"\n[box]\npromt = 'x'", ":3: a profile has no key box.promt"),
        (b"'box.prompt' = 'x'", ":1: write the key box.prompt without quotes"),
        (b"[launch.files]\n'../x' = ''", ":2: launch.files must be a table of strings, by paths inside"),
        (b"status.source = 'title'", ":1: status.source must be given with status.titles"),
        ("a = 1".encode("utf-16"), ":1: it is not UTF-8"),
    ],
)
def test_a_fault_is_named_by_its_file_and_line(tabq, folder, content, complaint):
    (folder / "codex.toml").write_bytes(content)
    for args in (["profile", "check"], ["run", "--", "codex"]):
        assert f"{folder}/codex.toml{complaint}" in tabq.run(*args, status=2).stderr
    assert complaint in tabq.json("profile", "list")[0]["error"]
    tabq.run("profile", "check", "claude")


def test_a_new_profile_is_chosen_by_its_program_and_silence_ends_its_turns(tabq, folder):
    program = tabq.cwd / "mute"
    # The program redraws the same prompt for ever, which counts as silence.
    program.write_text(
        "#!/bin/bash\n"
        "while printf '\\r> '; do\n"
        "  read -rt 0 || { sleep 0.05; continue; }\n"
        "  read -r line\n"
        '  for n in 1 2 3 4 5 6 7 8; do echo "$n"; sleep 0.1; done\n'
        '  read -rt 0 && line+=" was broken into"\n'
        '  echo "$line" >> done\n'
        "done\n"
    )
    program.chmod(0o755)
    (folder / "mine.toml").write_text('programs = ["mute"]\n[status]\nsource = "quiet"\nquiet = "700ms"\n')
    tabq.add("one")
    tabq.add("two")
    tabq.start("run", "--", program)
    assert drained(tabq) == all_ok("one", "two")
    assert (tabq.cwd / "done").read_text() == "one\ntwo\n"
