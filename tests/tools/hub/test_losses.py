"""Hosts that lose the hub or the remote, or die. Nothing runs twice unasked, and one result lands."""

import signal

import pytest

from support.process import eventually, kill_and_wait
from support.work import ended, finish, set_aside, task, why_set_aside

SOON_SILENT = 'host_timeout = "2s"'


def until_exited(laptop, id):
    laptop.until(lambda ls: any(item["id"] == id and item["outcome"] == "exited" for item in ls["items"]))


@pytest.fixture
def cut_off(site, relay, laptop, work_agent):
    """A host that has gone silent in the middle of item 1, whose first run waits at the gate."""
    gate = work_agent.gate()
    laptop.add(task("Item", f"echo $RUN > a; [ $RUN != 1 ] || {{ {gate.wait}; }}"))
    host = site.machine(relay.url, SOON_SILENT)
    work = host.work("--", work_agent.path)
    gate.reached()
    relay.is_cut = True
    until_exited(laptop, 1)
    return host, work, gate


def host_turns(host):
    (folder,) = host.host_dirs()
    return host.json("log", "--hub", "off", env={"TABQ_STATE_DIR": str(folder)})


def test_a_host_finishes_its_item_while_the_hub_is_down_and_reports_when_it_is_back(
    site, server, laptop, work_agent
):
    gate = work_agent.gate()
    ids = [laptop.add(task("First", f"{gate.wait}; echo a > a")), laptop.add(task("Second", "echo b > b"))]
    work = site.machine().work("--", work_agent.path)
    gate.reached()
    server.kill()
    gate.release()
    assert any("cannot reach the hub" in line for line in work.stderr)
    eventually(lambda: site.landed() == ids[:1])
    server.start()
    assert "the hub is back" in finish(work, 0)[1]
    assert site.landed() == [run.item for run in work_agent.runs()] == ids
    assert [turn["id"] for turn in laptop.json("log")] == ids


def test_a_silent_host_that_returns_has_its_item_again(site, relay, laptop, work_agent, cut_off):
    _, work, gate = cut_off
    assert "went silent" in why_set_aside(laptop, 1)[1]
    site.machine().run("work", "--", work_agent.path)
    relay.is_cut = False
    laptop.until(lambda ls: ls["items"][0]["state"] == "active")
    gate.release()
    finish(work, 0)
    assert (site.landed(), len(work_agent.runs()), ended(laptop, 1)["outcome"]) == ([1], 1, "ok")


def test_a_result_that_a_silent_host_has_landed_is_found_on_the_branch(site, laptop, work_agent, cut_off):
    cut_off[2].release()
    eventually(lambda: site.landed() == [1])
    assert [(item["outcome"], item["files"]) for item in laptop.json("review")] == [("ok", ["a"])]
    assert laptop.texts() == []


@pytest.mark.parametrize("verb", ["retry", "skip", "rm"])
def test_a_host_that_returns_ends_an_item_that_the_user_has_dealt_with(site, relay, laptop, cut_off, verb):
    host, work, _ = cut_off
    laptop.run("pause")
    laptop.run(verb, 1)
    relay.is_cut = False
    eventually(lambda: [turn["outcome"] for turn in host_turns(host)] == ["interrupted"])
    assert [item["state"] for item in laptop.json("ls")["items"]] == (["queued"] if verb == "retry" else [])
    assert site.landed() == []
    assert "+1" in laptop.run("diff", 1).stdout


def test_a_silent_host_lands_nothing_after_a_retry_has(site, relay, laptop, work_agent, cut_off):
    host, work, gate = cut_off
    laptop.run("retry", 1)
    site.machine().run("work", "--", work_agent.path)
    gate.release()
    eventually(lambda: host_turns(host))
    relay.is_cut = False
    finish(work, 0)
    assert (site.landed(), site.git("show", "tabq/test:a"), len(laptop.json("log"))) == ([1], "2", 1)
    assert host.repo.git("show", f"{host.repo.kept()[0]}:a") == "1"


def test_a_retry_runs_nothing_once_the_silent_host_has_landed(site, laptop, work_agent, cut_off):
    laptop.run("retry", 1)
    cut_off[2].release()
    eventually(lambda: site.landed() == [1])
    site.machine().run("work", "--", work_agent.path)
    assert (site.landed(), len(work_agent.runs()), ended(laptop, 1)["outcome"]) == ([1], 1, "ok")


def test_a_squash_does_not_hide_the_first_result_from_a_silent_host(site, relay, laptop, work_agent, cut_off):
    host, work, gate = cut_off
    laptop.run("retry", 1)
    site.machine().run("work", "--", work_agent.path)
    laptop.run("accept")
    # The user then rewrites the history, in which no trailer is left.
    laptop.repo.git("reset", "--quiet", "--soft", "HEAD^")
    laptop.repo.git("commit", "--quiet", "--amend", "--message", "All in one")
    laptop.repo.git("push", "--quiet", "--force", "origin", "HEAD:tabq/test")
    gate.release()
    (folder,) = host.host_dirs()
    eventually(
        lambda: "must confirm" in host.run("ls", "--hub", "off", env={"TABQ_STATE_DIR": str(folder)}).stdout
    )
    relay.is_cut = False
    finish(work, 1)
    assert site.git("log", "--format=%s", "tabq/test") == "All in one"


@pytest.mark.parametrize("power_cut", [False, True])
def test_a_killed_host_reports_its_item_with_its_files_when_it_starts_again(
    site, laptop, work_agent, power_cut
):
    gate, host = work_agent.gate(), site.machine()
    id = laptop.add(task("Item", f"echo half > a; {gate.wait}"))
    last = laptop.add(task("Last", "echo b > b"))
    work = host.work("--", work_agent.path)
    gate.reached()
    (worker,) = laptop.json("ls")["workers"]
    work.send_signal(signal.SIGSTOP)
    kill_and_wait(worker["pid"])
    kill_and_wait(work.pid)
    if power_cut:
        (folder,) = host.host_dirs()
        kill_and_wait(host.json("broker", "status", env={"TABQ_STATE_DIR": str(folder)})["pid"])
        host.kill_broker()
        host.delete_segments()

    host.run("work", "--", work_agent.path)
    assert (set_aside(laptop), site.landed()) == ({id: "exited"}, [last])
    assert [run.item for run in work_agent.runs()] == [id, last]
    assert "+half" in laptop.run("diff", id).stdout


def test_a_claim_whose_acknowledgement_is_lost_runs_once(site, relay, laptop, work_agent):
    id = laptop.add(task("Item", "echo a > a"))
    relay.deaf_after = b"unless_paused"
    site.machine(relay.url).run("work", "--", work_agent.path)
    assert relay.deaf_after is None
    assert (site.landed(), len(work_agent.runs())) == ([id], 1)


def test_an_item_waits_for_a_remote_that_is_out_of_reach(site, laptop, work_agent):
    gate = work_agent.gate()
    id = laptop.add(f"{gate.wait}; echo a > a")
    work = site.machine().work("--", "sh")
    gate.reached()
    away = site.remote.rename(site.folder / "away")
    gate.release()
    laptop.until(lambda ls: "cannot reach the git remote" in (ls["workers"][0]["note"] or ""))
    away.rename(site.remote)
    finish(work, 0)
    assert site.landed() == [id]


def test_a_push_whose_answer_is_lost_lands_once(site, laptop):
    host = site.machine()
    host.run("work", "--", "sh")
    hook = site.remote / "hooks" / "reference-transaction"
    hook.write_text('#!/bin/sh\n[ "$1" != committed ] || kill -KILL $PPID\n')
    hook.chmod(0o755)
    id = laptop.add("echo a >> a")
    host.run("work", "--", "sh")
    assert (site.landed(), ended(laptop, id)["commit"]) == ([id], site.git("rev-parse", "tabq/test"))
