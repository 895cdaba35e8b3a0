"""tabq bridge iceoryx, against a real RouDi."""

import re
import subprocess

import pytest

from support.instance import BUILD_DIR
from support.process import TIMEOUT_S

TOPIC = "tabq/test/topic"


def has_items(tabq, count):
    return tabq.until(lambda ls: len(ls["items"]) == count)


def numbers(*span):
    return [str(number) for number in range(*span)]


def fill(tabq, texts):
    tabq.run("import", "--format", "text", "--split", "lines", "-", input="\n".join(texts))


def test_with_no_roudi_it_says_so(tabq, no_roudi):
    for options in (["--from", TOPIC], ["--to", TOPIC], []):
        assert "no RouDi is running" in tabq.run("bridge", "iceoryx", *options, status=1).stderr
    assert tabq.broker_pid() is None


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["ros"], "the only one is iceoryx"),
        (["iceoryx", "--from", "a/b"], "SERVICE/INSTANCE/EVENT"),
        (["iceoryx", "--from", "a//c"], "SERVICE/INSTANCE/EVENT"),
        (["iceoryx", "--to", "a/b/c/"], "SERVICE/INSTANCE/EVENT"),
        (["iceoryx", "--to", "a/b/" + "c" * 101], "100 bytes"),
        (["iceoryx", "--from", TOPIC, "--to", TOPIC], "not both"),
        (["iceoryx", "--to", TOPIC, "--push-back"], "go with --from"),
        (["iceoryx", "--from", TOPIC, "--max-items", "0"], "at least 1"),
        (["iceoryx", "--from", TOPIC, "--max-items", "-1"], "whole number"),
    ],
)
def test_bad_usage(tabq, words, message):
    assert message in tabq.run("bridge", *words, status=2).stderr


def test_samples_become_items_that_survive_a_power_cut(tabq, iceoryx):
    bridge = iceoryx.bridge("--from", TOPIC)
    publisher = iceoryx.peer("publish", "discard")
    publisher.order(200)
    publisher.hear("sent")
    assert bridge.stop() == 0
    bridge.hear("queued 200 samples, and lost 0")
    tabq.kill_broker()
    tabq.delete_segments()
    assert tabq.texts() == numbers(200)


def test_what_a_full_tab_loses_is_counted(tabq, iceoryx):
    bridge = iceoryx.bridge("--from", TOPIC, "--max-items", "5")
    publisher = iceoryx.peer("publish", "discard")
    publisher.order(6)
    bridge.hear("the tab is full")
    publisher.order(994)
    publisher.hear("sent")
    publisher.hear("sent")
    assert tabq.texts() == numbers(5)
    assert bridge.stop() == 0
    bridge.hear("queued 262 samples, and lost 738")
    assert tabq.texts() == numbers(6) + numbers(1000 - 256, 1000)


def test_a_full_tab_pushes_back(tabq, iceoryx):
    bridge = iceoryx.bridge("--from", TOPIC, "--max-items", "200", "--push-back")
    publisher = iceoryx.peer("publish", "wait")
    publisher.order(600)
    for start in (0, 200, 400):
        items = has_items(tabq, 200)["items"]
        assert [item["text"] for item in items] == numbers(start, start + 200)
        if start == 0:
            assert publisher.lines.next(0) is None, "the publisher was not held up"
        tabq.run("rm", *(item["id"] for item in items))
    publisher.hear("sent")
    assert bridge.stop() == 0
    bridge.hear("queued 600 samples, and lost 0")


def test_what_a_tab_at_its_own_limit_refuses_at_a_stop_is_counted(tabq, iceoryx):
    script = "const tab = require('tabq').open('test'); for (let i = 0; i < 999998; ++i) tab.push('')"
    subprocess.run(["node", "-e", script], env=tabq.env, cwd=BUILD_DIR, check=True)
    bridge = iceoryx.bridge("--from", TOPIC)
    publisher = iceoryx.peer("publish", "discard")
    publisher.order(10)
    publisher.hear("sent")
    bridge.hear("1,000,000 items")
    assert bridge.stop() == 0
    bridge.hear("queued 2 samples, and lost 8")


def test_a_publisher_that_cannot_be_pushed_back_is_reported(iceoryx):
    bridge = iceoryx.bridge("--from", TOPIC, "--push-back")
    iceoryx.peer("publish", "discard").order(1)
    bridge.hear("does not wait for consumers")


def test_items_wait_for_a_subscriber_and_at_its_pace(tabq, iceoryx):
    fill(tabq, numbers(100))
    bridge = iceoryx.bridge("--to", TOPIC)
    assert len(tabq.texts()) == 100
    subscriber = iceoryx.peer("subscribe", "wait")
    has_items(tabq, 100 - 16)
    assert subscriber.take(100) == [text.encode() for text in numbers(100)]
    has_items(tabq, 0)
    assert bridge.stop() == 0
    bridge.hear("published 100 items, and parked 0")


def test_an_item_that_a_stop_catches_on_its_way_stays_in_the_tab(tabq, iceoryx):
    fill(tabq, numbers(20))
    subscriber = iceoryx.peer("subscribe", "wait")
    bridge = iceoryx.bridge("--to", TOPIC)
    tabq.until(lambda ls: [item["state"] for item in ls["items"]] == ["active"] + ["queued"] * 3)
    assert bridge.stop() == 0
    assert tabq.texts() == numbers(16, 20)
    assert subscriber.take(16)[-1] == b"15"


def test_an_item_too_large_for_any_chunk_is_parked(tabq, iceoryx):
    large = tabq.add("x" * 5000)
    tabq.add("é\tsmall")
    bridge = iceoryx.bridge("--to", TOPIC)
    assert iceoryx.peer("subscribe", "discard").take(1) == ["é\tsmall".encode()]
    assert re.search(rf"item {large}:.* 5000 bytes", bridge.hear("parked"))
    assert has_items(tabq, 1)["items"][0]["state"] == "parked"


@pytest.mark.parametrize("direction", ["--from", "--to"])
def test_it_ends_when_roudi_dies(iceoryx, direction):
    bridge = iceoryx.bridge(direction, TOPIC)
    iceoryx.roudi.process.kill()
    bridge.hear("RouDi has gone")
    assert bridge.process.wait(TIMEOUT_S) == 1
    # The next RouDi removes the files of the last.
    iceoryx.start_roudi()


def test_it_ends_when_its_tab_is_dropped(tabq, iceoryx):
    bridge = iceoryx.bridge("--from", TOPIC)
    tabq.run("drop")
    iceoryx.peer("publish", "discard").order(1)
    bridge.hear('tab "test"')
    assert bridge.process.wait(TIMEOUT_S) == 1
