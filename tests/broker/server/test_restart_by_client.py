"""A client with changes that are on no disk brings a dead broker back, though it never syncs."""

import pytest

from broker import files
from support.process import eventually, kill_and_wait


def journaled(tabq, text):
    """It runs no verb, which would itself start a broker."""
    return lambda: text.encode() in files.journal(tabq).read_bytes()


def survivors(tabq):
    tabq.run("broker", "stop")
    tabq.delete_segments()
    return tabq.texts()


@pytest.mark.parametrize("then", ["goes quiet", "closes", "is killed"])
def test_a_push_after_the_brokers_death_is_journaled(tabq, attach, then):
    client = attach()
    tabq.kill_broker()
    client("push unsynced")
    if then != "goes quiet":
        client.close() if then == "closes" else client.kill()
    eventually(journaled(tabq, "unsynced"))
    assert survivors(tabq) == ["unsynced"]


@pytest.mark.parametrize("then", ["goes quiet", "closes", "pushes on"])
def test_a_push_that_the_broker_was_told_of_before_its_death_is_journaled(tabq, attach, stop_broker, then):
    client = attach()
    broker = stop_broker()
    client("push first")
    kill_and_wait(broker)
    if then == "closes":
        client.close()
    last = "second" if then == "pushes on" else "first"
    if then == "pushes on":
        client("push second")
    eventually(journaled(tabq, last))
    assert survivors(tabq)[-1] == last


def test_a_push_into_a_tab_that_a_dead_client_left_dirty_is_journaled(tabq, attach, stop_broker):
    gone, client = attach(), attach()
    broker = stop_broker()
    gone("push first")
    gone.kill()
    kill_and_wait(broker)
    client("push second")
    eventually(journaled(tabq, "second"))
    assert survivors(tabq) == ["first", "second"]


def test_a_client_that_writes_to_a_deleted_segment_moves_to_a_new_one(tabq, attach):
    client = attach()
    files.reboot(tabq)
    client("push lost")
    eventually(lambda: list(tabq.runtime_dir.glob("*.ring")))
    client("push kept")
    assert "not yet synced" in client("sync")
    assert survivors(tabq) == ["kept"]


def test_a_client_with_nothing_unwritten_starts_no_broker(tabq, attach):
    client = attach()
    client("push a")
    tabq.run("broker", "stop")
    assert client.texts() == ["a"]
    client.close()
    assert tabq.broker_pid() is None


def test_stopping_a_broker_that_was_killed_writes_what_it_left(tabq, attach, stop_broker):
    client = attach()
    broker = stop_broker()
    client("push a")
    client.kill()
    kill_and_wait(broker)
    assert "no broker was running" in tabq.run("broker", "stop").stderr
    assert tabq.broker_pid() is None
    tabq.delete_segments()
    assert tabq.texts() == ["a"]
