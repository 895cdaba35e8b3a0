"""The verbs on a hub: the same output as on a local tab, from any machine."""

import json
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.instance import BUILD_DIR
from support.process import eventually
from support.work import finish, set_aside

HUB_VERBS = (
    "add import ls log status why wait rm pause resume retry skip answer work review diff reject accept"
)

NIGHT = [
    ["add", "echo a > a", "--check", "test -s a"],
    ["add", "echo b > b", "--after", "1", "--key", "b"],
    ["add", "again", "--key", "b"],
    ["add", "echo c > c", "--check", "false"],
    ["add", "true", "--front", "--meta", "from=me"],
    ["add", "echo e > e", "--after", "3"],
    ["add", "echo f > f", "--priority", "3"],
    ["add", "never", "--after", "99"],
    ["ls"],
    ["pause"],
    ["why"],
    ["resume"],
    ["wait", "--timeout", "1ms"],
    ["work", "--", "sh"],
    ["ls"],
    ["ls", "--json"],
    ["status"],
    ["wait"],
    ["wait", "2"],
    ["log"],
    ["log", "--json"],
    ["review", "--json"],
    ["diff", "1"],
    ["diff", "3"],
    ["diff", "4"],
    ["diff", "5"],
    ["reject", "1"],
    ["reject", "6"],
    ["diff", "6"],
    ["retry", "1"],
    ["skip", "3"],
    ["retry", "3"],
    ["skip", "3"],
    ["rm", "3", "77"],
    ["rm", "3"],
    ["why"],
    ["rm", "5"],
    ["retry", "6"],
    ["work", "--", "sh"],
    ["review", "--json"],
    ["log", "--report"],
    ["accept"],
    ["review"],
    ["accept"],
    ["reject", "1"],
]


def without_times(value):
    """Leaves out what differs between any two runs, and the attributes that say where an item ran."""
    if isinstance(value, list):
        return [without_times(each) for each in value]
    if isinstance(value, dict):
        varying = re.compile(r"revision|changes|bytes|undoable|actions|.*_(at|ms|since)|work\..*|commit")
        return {key: without_times(each) for key, each in value.items() if not varying.fullmatch(key)}
    return value


def normal(text):
    if text.startswith(("[", "{")):
        return without_times(json.loads(text))
    text = re.sub(r"\b[0-9a-f]{7,40}\b|\d{4}-\d\d-\d\d|\d\d:\d\d(:\d\d)?|\b[\d.]+m?s\b", "_", text)
    return re.sub(r" +", " ", text.replace("origin/tabq", "tabq"))


def test_a_night_prints_the_same_on_a_hub_as_on_a_local_tab(site):
    local, host = site.machine("off"), site.machine()
    for words in NIGHT:
        wanted = local.run(*words, status=None)
        got = (host if words[0] == "work" else site.laptop).run(*words, status=wanted.returncode)
        assert normal(got.stdout) == normal(wanted.stdout), words
        if wanted.returncode != 0:
            assert normal(got.stderr) == normal(wanted.stderr), words
    assert site.laptop.repo.git("rev-parse", "HEAD^{tree}") == local.repo.git("rev-parse", "HEAD^{tree}")
    assert sorted(path.name for path in site.laptop.cwd.glob("?")) == ["a", "b", "f"]
    # Neither machine has a tab of its own, and no command leaves its view behind.
    assert site.laptop.json("status", "--hub", "off") == host.json("status", "--hub", "off") == []
    eventually(lambda: not list(site.folder.glob("*/tabq-view-*")))


def test_only_the_listed_verbs_take_a_hub(tabq, server):
    for verb in re.findall(r"(?m)^  (\w+) +[A-Z]", tabq.run("--help").stdout):
        if verb in HUB_VERBS.split():
            assert "--hub URL" in tabq.run(verb, "--help").stdout
        else:
            assert "takes no --hub" in tabq.run(verb, "--hub", server.url, status=2).stderr


def test_other_verbs_act_locally_though_a_hub_is_named(laptop):
    laptop.add("there")
    laptop.add("here", "--hub", "off")
    laptop.run("edit", "1", "edited")
    assert (laptop.texts(), laptop.texts("--hub", "off")) == (["there"], ["edited"])


def test_only_the_nats_part_links_the_client():
    def links_it(path):
        return "libnats" in subprocess.check_output(["ldd", BUILD_DIR / path], text=True)

    paths = ["bin/tabq", "bin/tabqd", "lib/libtabq.so", "lib/tabq/tabq-hub-nats.so"]
    assert [links_it(path) for path in paths] == [False, False, False, True]


@pytest.mark.parametrize(
    "config",
    ['hub = "URL"', '\ufeff[defaults]\r\nHub = "URL"\r\n\r\n', '[tabs.TEST]\nhub = "URL/"\nmax_turns = 3'],
)
def test_the_config_file_names_the_hub(site, config):
    machine = site.machine(config=config.replace("URL", site.url))
    del machine.env["TABQ_HUB"]
    machine.add("shared")
    machine.add("own", "--hub", "off")
    assert site.laptop.texts() == machine.texts() == ["shared"]


def test_a_bad_config_file_is_never_taken_for_one_with_no_hub(site):
    machine = site.machine(config=f'hub = "{site.url}"\nbroken')
    del machine.env["TABQ_HUB"]
    assert "config.toml, line 2" in machine.run("pause", status=2).stderr
    machine.config.write_text('setup = "git clone github"\nbroken')
    machine.run("pause")
    machine.config.write_text('hub_password = "x"')
    assert "set TABQ_HUB_PASSWORD" in machine.run("add", "x", status=2).stderr


def test_clones_with_other_names_share_their_default_tab(site):
    host = site.machine()
    for machine in (site.laptop, host):
        del machine.env["TABQ_TAB"]
    host.cwd = host.cwd.rename(host.cwd.with_name("other name"))
    id = site.laptop.add("echo a > a")
    host.run("work", "--", "sh")
    assert site.landed("tabq/work") == [id]

    stranger = site.machine()
    del stranger.env["TABQ_TAB"]
    stranger.repo.git("remote", "set-url", "origin", site.folder / "another.git")
    stranger.add("for another repository")
    assert [tab["tab"] for tab in site.laptop.json("status")] == ["work", "work-another"]


def test_adds_from_many_machines_at_once_get_an_id_each(site):
    machines = [site.machine() for _ in range(3)]
    with ThreadPoolExecutor(6) as pool:
        ids = list(pool.map(lambda n: machines[n % 3].add(f"item {n}"), range(24)))
        keyed = set(pool.map(lambda n: machines[n % 3].add("keyed", "--key", "k"), range(6)))
    listed = {item["id"]: item["text"] for item in site.laptop.json("ls")["items"]}
    assert listed == {id: f"item {n}" for n, id in enumerate(ids)} | {25: "keyed"}
    assert keyed == {25}


def test_an_item_larger_than_the_servers_largest_message_arrives_whole(tabq, start_server):
    tabq.env["TABQ_HUB"] = start_server(config="max_payload: 8KB").url
    text = "é" * (1 << 19)
    tabq.add(text)
    assert tabq.texts() == [text]


def test_an_add_whose_acknowledgement_is_lost_is_stored_once(site, server, relay):
    machine = site.machine(relay.url)
    machine.add("first")
    relay.deaf_after = b"second"
    assert machine.add("second") == 2
    assert server.stream()["state"]["messages"] == 3
    assert site.laptop.texts() == ["first", "second"]


def test_a_removed_item_can_be_brought_back(laptop):
    id = laptop.add("precious\nwords")
    way_back = re.search(r"`tabq (import [^`]*)`", laptop.run("rm", id).stderr)[1]
    assert laptop.texts() == []
    laptop.run(*way_back.split())
    assert laptop.texts() == ["precious\nwords"]


def test_a_revision_means_the_same_to_the_next_command(site, laptop):
    first = laptop.add("true")
    id = laptop.add("false", "--after", first)
    site.machine().run("work", "--", "sh", status=1)
    (item,) = laptop.json("ls")["items"]
    laptop.add("later")
    laptop.run("retry", id, "--if-revision", item["revision"] - 1, status=4)
    laptop.run("retry", id, "--if-revision", item["revision"])
    assert set_aside(laptop) == {}


def test_wait_follows_the_hub(site, laptop):
    laptop.add("echo a > a")
    waiting = laptop.start("wait", stderr=subprocess.PIPE, text=True)
    site.machine().run("work", "--", "sh")
    finish(waiting, 0)


def test_a_killed_command_leaves_no_view_behind(site, laptop):
    laptop.add("never done")
    waiting = laptop.start("wait")
    eventually(lambda: list(laptop.runtime_dir.glob("*.ring")))
    waiting.kill()
    eventually(
        lambda: not list(site.folder.glob("*/tabq-view-*")) and not list(laptop.runtime_dir.glob("*.ring"))
    )


def test_a_review_needs_the_remote_to_accept(site, laptop):
    laptop.add("echo a > a")
    site.machine().run("work", "--", "sh")
    assert "not at the remote origin" in laptop.run("accept", cwd=laptop.home, status=1).stderr
    shown = laptop.run("review", cwd=laptop.home)
    assert "echo a > a" in shown.stdout and "not at the remote" in shown.stderr
    laptop.repo.git("remote", "rename", "origin", "shared")
    assert "Accepted 1 commit" in laptop.run("accept", "--remote", "shared").stdout
