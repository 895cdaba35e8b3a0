"""What tabq stores on a hub: its versions, its checkpoints, and a server that loses some of it."""

import base64
import json
import shutil
from pathlib import Path

from support.work import finish, set_aside, task

VERSION_1 = Path(__file__).with_name("version1.jsonl")


def publish(server, message):
    return server.request(server.stream()["config"]["subjects"][0], message)


def lengthen_log(server, messages):
    subject = server.stream()["config"]["subjects"][0]
    for _ in range(messages):
        server.request(subject, b"not of tabq")


def test_a_log_of_version_1_opens(server, laptop):
    """The file has the stream's configuration, and then its numbered messages, with a checkpoint."""
    config, *messages = map(json.loads, VERSION_1.read_text().splitlines())
    server.request(f"$JS.API.STREAM.CREATE.{config['name']}", config)
    lengthen_log(server, messages[0][0] - 1)
    for sequence, message in messages:
        assert publish(server, message.encode())["seq"] == sequence
    server.request(f"$JS.API.STREAM.PURGE.{config['name']}", {"seq": messages[0][0]})
    listing = laptop.json("ls")
    assert listing["paused"]
    assert [(item["id"], item["text"], item["state"], item["outcome"]) for item in listing["items"]] == [
        (5, "urgent", "queued", None),
        (2, "exit 3", "parked", "error"),
        (3, "after the failure", "queued", None),
        (6, "parked", "parked", None),
    ]
    assert listing["items"][2]["attributes"]["check"] == "make test"
    assert [(turn["id"], turn["outcome"]) for turn in laptop.json("log")] == [(1, "ok"), (4, "error")]
    assert laptop.add("new") == 7


def test_a_later_version_is_refused_and_left_alone(server, laptop):
    laptop.add("first")
    publish(server, b"tabq 2 whatever comes next")
    for words in (["ls"], ["add", "second"], ["work", "--", "sh"]):
        assert "upgrade tabq" in laptop.run(*words, status=1).stderr
    assert server.stream()["state"]["messages"] == 2


def test_a_message_that_is_not_tabqs_or_is_cut_short_changes_nothing(server, laptop):
    laptop.add("first")
    for junk in (
        b"hello",
        b'tabq 1 a 1 1\n{"change":{"uid":',
        b'tabq 1 b 1 2\n{"change":{}}',
        b"tabq 1 c 0 0\n",
    ):
        publish(server, junk)
    assert laptop.add("second") == 2
    assert laptop.texts() == ["first", "second"]


def test_a_change_that_is_delivered_again_runs_nothing_again(site, server, laptop, work_agent):
    id = laptop.add(task("Once", "echo a > a"))
    host = site.machine()
    host.run("work", "--", work_agent.path)
    stream = server.stream()
    for sequence in range(1, stream["state"]["last_seq"] + 1):
        stored = server.request(f"$JS.API.STREAM.MSG.GET.{stream['config']['name']}", {"seq": sequence})
        publish(server, base64.b64decode(stored["message"]["data"]))
    host.run("work", "--", work_agent.path)
    assert (len(work_agent.runs()), site.landed(), laptop.texts()) == (1, [id], [])
    assert [turn["id"] for turn in laptop.json("log")] == [id]


def test_a_checkpoint_trims_the_log_under_a_host_and_loses_nothing(site, server, relay, laptop, work_agent):
    gate = work_agent.gate()
    done, failed = laptop.add(task("Done", "echo a > a")), laptop.add(task("Fails", "false"))
    held = laptop.add(task("Held", f"{gate.wait}; echo b > b"))
    work = site.machine(relay.url).work("--", work_agent.path)
    gate.reached()
    relay.is_cut = True
    lengthen_log(server, 800)
    last = laptop.add(task("Last", "echo c > c"), "--after", done)
    assert server.stream()["state"]["messages"] < 10
    assert [item["id"] for item in laptop.json("ls")["items"]] == [held, failed, last]

    relay.is_cut = False
    gate.release()
    finish(work, 1)
    assert site.landed() == [done, held, last]
    assert set_aside(laptop) == {failed: "error"}


def test_the_review_outlasts_the_log(site, laptop):
    first = laptop.add("echo a > a")
    host = site.machine()
    host.run("work", "--", "sh")
    laptop.run("import", "--split", "lines", "--if", "false", "-", input="dropped\n" * 1001)
    host.run("work", "--in-place", "-j", "4", "--", "sh", cwd=host.home, timeout=100)
    assert first not in [turn["id"] for turn in laptop.json("log")]
    reviewed = laptop.json("review")
    assert (len(reviewed), reviewed[0]["text"], reviewed[0]["files"]) == (1002, "echo a > a", ["a"])
    late = laptop.add("test -s a && echo b > b", "--after", first)
    host.run("work", "--", "sh")
    assert site.landed() == [first, late]
    laptop.run("accept")
    assert laptop.json("review") == host.json("review") == []


def test_a_server_that_loses_its_newest_messages_has_nothing_land_twice(site, server, laptop, work_agent):
    """As after a power cut: by default the server acknowledges a message before it is on disk."""
    gate = work_agent.gate()
    done = laptop.add(task("Done", "echo $RUN >> a"))
    held = laptop.add(task("Held", f"{gate.wait}; echo $RUN >> b"))
    server.kill()
    synced = shutil.copytree(server.store, server.store.with_name("synced"))
    server.start()
    work = site.machine().work("--", work_agent.path)
    gate.reached()

    server.kill()
    shutil.rmtree(server.store)
    synced.rename(server.store)
    server.start()
    laptop.until(lambda ls: [worker["item"] for worker in ls["workers"]] == [held])
    gate.release()
    finish(work, 0)
    assert site.landed() == [run.item for run in work_agent.runs()] == [done, held]
    assert laptop.texts() == []


def test_a_hub_that_was_wiped_takes_no_old_commit_for_a_new_item(site, server, laptop):
    laptop.add("echo old > a")
    host = site.machine()
    following = host.work("--follow", "--", "sh")
    laptop.run("wait")
    server.kill()
    shutil.rmtree(server.store)
    server.start()
    assert laptop.add("echo new > a") == 1
    assert "was deleted from the hub" in finish(following, 1)[1]
    assert "results of an earlier tab" in host.run("work", "--", "sh", status=4).stderr
    site.git("branch", "--move", "tabq/test", "old")
    host.run("work", "--", "sh")
    assert site.git("show", "tabq/test:a") == "new"
