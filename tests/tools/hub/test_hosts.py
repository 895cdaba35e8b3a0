"""Several hosts on one backlog, while the hub and the remote are within reach."""

import re

import pytest

from support.process import eventually, is_running
from support.work import CLAUDE, finish, set_aside, task, why_set_aside


def states(machine):
    return [item["state"] for item in machine.json("ls")["items"]]


def test_a_host_takes_an_item_only_for_a_free_worker(site, laptop, work_agent):
    gate = work_agent.gate()
    ids = [laptop.add(task(f"Item {n}", f"{gate.wait}; echo {n} > f{n}")) for n in range(5)]
    first = site.machine().work("-j", "2", "--", work_agent.path)
    gate.reached(), gate.reached()
    listing = laptop.until(lambda ls: [each["activity"] for each in ls["workers"]] == ["working"] * 2)
    assert states(laptop) == ["active"] * 2 + ["queued"] * 3
    assert all("@" in worker["agent"] for worker in listing["workers"])
    assert "is running on" in laptop.run("diff", ids[0], status=4).stderr
    laptop.run("rm", ids[0], status=4)

    second = site.machine().work("--", work_agent.path)
    gate.reached()
    assert states(laptop) == ["active"] * 3 + ["queued"] * 2
    gate.release(5)
    finish(first, 0), finish(second, 0)
    assert sorted(site.landed()) == sorted(run.item for run in work_agent.runs()) == ids
    assert laptop.json("ls")["workers"] == []


def test_the_rings_of_a_host_and_of_a_view_are_sound(site, laptop):
    host = site.machine()
    for options in (
        ["--priority", "2"],
        ["--front"],
        ["--after", "1"],
        ["--in", "1h", "--key", "k"],
        ["--park"],
    ):
        laptop.add("tool('Bash', {'command': 'make'}, 'ran', 'ask')", *options)
    laptop.start("wait")
    host.work("-j", "2", *CLAUDE)
    laptop.until(lambda ls: len(ls["questions"]) == 2)
    eventually(lambda: len(list(site.folder.glob("laptop/tabq-view-*"))) == 1)
    for machine, (folder,) in {
        host: host.host_dirs(),
        laptop: site.folder.glob("laptop/tabq-view-*"),
    }.items():
        inside = {"TABQ_STATE_DIR": str(folder), "TABQ_HUB": "off"}
        eventually(lambda: len(machine.json("ls", env=inside)["questions"]) == 2)  # noqa: B023
        assert "damaged" not in machine.run("doctor", env=inside, status=None).stdout
        assert "damaged" not in (folder / "broker.log").read_text()


def test_a_host_that_is_beaten_to_the_push_rebases_and_checks_again(site, laptop, work_agent, tmp_path):
    """A hook holds the host between its last look at the branch and its push."""
    gate, checked = work_agent.gate(), tmp_path / "checked"
    host = site.machine()
    host.repo.hook(
        "pre-push",
        f'[ -z "$TABQ_ITEM" ] || [ -e {tmp_path}/once ] || {{ : > {tmp_path}/once; {gate.wait}; }}',
    )
    slow = laptop.add("echo a > a", "--check", f"echo ? >> {checked}")
    work = host.work("--", "sh")
    gate.reached()
    quick = laptop.add("echo b > b")
    site.machine().run("work", "--", "sh")
    gate.release()
    finish(work, 0)
    assert site.landed() == [quick, slow]
    assert checked.read_text() == "a\na b\n"


def test_a_check_that_fails_on_another_hosts_commit_keeps_the_item_off_the_branch(site, laptop, work_agent):
    gate = work_agent.gate()
    slow = laptop.add(f"{gate.wait}; echo a > a", "--check", "test ! -e b")
    work = site.machine().work("--", "sh")
    gate.reached()
    quick = laptop.add("echo b > b")
    site.machine().run("work", "--", "sh")
    gate.release()
    finish(work, 1)
    assert (site.landed(), set_aside(laptop)) == ([quick], {slow: "check-failed"})
    assert "+a" in laptop.run("diff", slow).stdout


def test_the_agent_resolves_a_conflict_with_another_host(site, laptop, work_agent):
    gate = work_agent.gate()
    slow = laptop.add(task("Slow", f"{gate.wait}; echo slow > README", conflict="echo both > README"))
    work = site.machine().work("--", work_agent.path)
    gate.reached()
    quick = laptop.add("echo quick > README")
    site.machine().run("work", "--", "sh")
    gate.release()
    finish(work, 0)
    assert (site.landed(), site.git("show", "tabq/test:README")) == ([quick, slow], "both")


def test_an_item_waits_for_one_on_another_host_and_starts_from_its_commit(site, laptop, work_agent):
    gate = work_agent.gate()
    first = laptop.add(f"{gate.wait}; echo a > a")
    second = laptop.add("cp a b", "--after", first)
    one = site.machine(config="max_turns = 1").work("--", "sh")
    gate.reached()
    other = site.machine().work("--", "sh")
    laptop.until(lambda ls: len(ls["workers"]) == 2)
    assert states(laptop) == ["active", "queued"]
    gate.release()
    finish(one, 1)
    assert [line.split()[:2] for line in finish(other, 0)[0]] == [[str(second), "ok"]]
    assert site.git("show", "tabq/test:b") == "a"


def test_an_item_waits_for_the_commit_of_another_tab(site, laptop):
    host = site.machine()
    laptop.add("echo a > a", "-t", "base")
    id = laptop.add("cp a b", "--after", "base:1")
    host.run("work", "-t", "base", "--", "sh")
    assert "waits for the commit of item base:1" in host.run("work", "--", "sh", status=1).stderr
    host.run("accept", "-t", "base")
    host.run("work", "--", "sh")
    assert site.git("show", "tabq/test:b") == "a" and laptop.json("log")[0]["id"] == id


def test_a_pause_holds_every_host_until_resume(site, laptop):
    laptop.run("pause")
    id = laptop.add("echo a > a")
    work = site.machine().work("--", "sh")
    assert laptop.until(lambda ls: ls["workers"])["hold"] == "paused"
    assert states(laptop) == ["queued"]
    laptop.run("resume")
    assert "the tab is paused" in finish(work, 0)[1]
    assert site.landed() == [id]


def test_a_host_that_cannot_work_pauses_alone_and_gives_its_item_back(site, laptop):
    broken = site.machine()
    broken.run("set", "setup", "echo no compiler; false")
    id = laptop.add("echo a > a")
    broken.run("work", "--", "sh", status=1)
    listing = laptop.json("ls")
    assert listing["paused"] and "no compiler" in listing["notice"] and states(laptop) == ["queued"]

    site.machine().run("work", "--", "sh")
    assert site.landed() == [id] and not laptop.json("ls")["paused"]
    broken.run("set", "setup", "default")
    last = laptop.add("echo b > b")
    broken.run("work", "--", "sh", status=1)
    laptop.run("resume")
    broken.run("work", "--", "sh")
    assert site.landed() == [id, last]


def test_a_question_is_answered_from_another_machine_once_it_is_shown(site, laptop):
    ask = "open('{0}', 'w').write(tool('Bash', {{'command': 'make {0}'}}, 'ran', 'ask'))\n"
    id = laptop.add(ask.format("a") + ask.format("b") + "say('Done.')", "--check", "true")
    work = site.machine().work(*CLAUDE)
    laptop.until(lambda ls: ls["questions"])
    assert "Bash: make a" in laptop.run("why").stdout
    assert "allowed: Bash: make a" in laptop.run("answer", id, "allow").stderr

    # `answer` is the only command here that does not show the second question unless it refuses it.
    while "new question" not in (refused := laptop.run("answer", id, "allow", status=4)).stderr:
        assert "asking nothing" in refused.stderr
    assert "make b" in refused.stdout
    laptop.run("answer", id, "Use ninja")
    finish(work, 0)
    assert site.git("show", "tabq/test:a") == "ran" and "Use ninja" in site.git("show", "tabq/test:b")


@pytest.mark.parametrize("hub", ["--hub off", "--hub URL"])
def test_what_an_agent_adds_is_parked_on_the_hub(site, laptop, hub):
    hub = hub.replace("URL", site.url)
    laptop.add(f"tabq add {hub} 'echo b > b' && ! tabq accept {hub} && ! tabq resume {hub}")
    laptop.add("echo a > a")
    host = site.machine()
    host.run("work", "--", "sh")
    (item,) = laptop.json("ls")["items"]
    assert (item["id"], item["state"], site.landed()) == (3, "parked", [2])
    laptop.run("retry", 3)
    host.run("work", "--", "sh")
    assert site.landed() == [2, 3]


def test_a_local_tab_of_the_same_name_is_left_alone(site, laptop):
    host = site.machine()
    host.add("echo local > a", "--hub", "off")
    host.run("work", "--hub", "off", "--", "sh")
    host.add("waits here", "--hub", "off")
    before = host.repo.fingerprint(), host.json("review", "--hub", "off")
    laptop.add("echo shared > a"), laptop.add("echo b > b")
    host.run("work", "--", "sh")
    host.run("reject", 1)
    assert (host.repo.fingerprint(), host.json("review", "--hub", "off")) == before
    assert host.texts("--hub", "off") == ["waits here"]
    assert "+local" in host.run("diff", 1, "--hub", "off").stdout
    assert "+shared" in laptop.run("diff", 1).stdout


def test_tail_cancel_and_kill_reach_the_workers_of_this_machine(site, laptop, work_agent):
    gate, host = work_agent.gate(), site.machine()
    first, second = (laptop.add(f"echo words{n}; echo {n} > a; {gate.wait}") for n in range(2))
    third = laptop.add("true")
    host.run("work", "--detach", "--", "sh")
    gate.reached()
    host.run("cancel", first)
    agent = gate.reached()
    host.run("kill")
    assert not is_running(agent)
    listing = laptop.until(lambda ls: not ls["workers"])
    assert set_aside(laptop) == {first: "interrupted", second: "interrupted"}
    assert listing["items"][-1]["id"] == third
    assert "words1" in host.run("tail", second).stdout
    assert "+1" in laptop.run("diff", second).stdout


def test_two_commands_on_one_machine_share_its_ring(site, laptop, work_agent):
    gate, host = work_agent.gate(), site.machine()
    ids = [laptop.add(f"{gate.wait}; echo {n} > f{n}") for n in range(4)]
    commands = [host.work("--", "sh")]
    gate.reached()
    commands.append(host.work("--", "bash"))
    gate.reached()
    commands[0].terminate()
    finish(commands[0], 1)
    gate.release(3)
    finish(commands[1], 0)
    assert (site.landed(), set_aside(laptop)) == (ids[1:], {ids[0]: "interrupted"})


def test_a_remote_that_refuses_the_push_keeps_the_work_and_says_why(site, laptop):
    host = site.machine()
    host.run("work", "--", "sh")
    hook = site.remote / "hooks" / "pre-receive"
    hook.write_text("#!/bin/sh\n! grep -q refs/heads || { echo protected branch; exit 1; }\n")
    hook.chmod(0o755)
    id = laptop.add("echo a > a")
    host.run("work", "--", "sh", status=1)
    assert "protected branch" in why_set_aside(laptop, id)[1]
    assert "+a" in laptop.run("diff", id).stdout


def test_a_host_needs_the_remote_that_the_others_use(site, laptop):
    laptop.add("echo a > a")
    site.machine().run("work", "--", "sh")
    stray = site.machine()
    assert "no git remote" in stray.run("work", "--remote", "nowhere", "--", "sh", status=2).stderr
    stray.repo.git("clone", "--quiet", "--bare", ".", site.folder / "fork.git")
    stray.repo.git("remote", "add", "fork", site.folder / "fork.git")
    assert "lacks the results" in stray.run("work", "--remote", "fork", "--", "sh", status=4).stderr


@pytest.mark.parametrize("how", ["accept", "squash"])
def test_the_next_night_starts_from_what_the_user_has_pushed(site, laptop, how):
    host = site.machine()
    laptop.add("echo a > a"), laptop.add("echo b > b")
    host.run("work", "--", "sh")
    assert len(host.json("review")) == 2
    laptop.repo.commit({"private": "not pushed yet\n"})
    if how == "accept":
        laptop.run("accept")
        assert host.json("review") == []
        site.git("cat-file", "-e", "tabq/test:private", status=128)
    else:
        laptop.repo.git("fetch", "--quiet")
        laptop.repo.git("merge", "--squash", "origin/tabq/test")
        laptop.repo.git("commit", "--message", "Both")
    laptop.repo.git("push", "--quiet", "origin", "main")
    host.repo.git("pull", "--quiet", "origin", "main")

    id = laptop.add("cat a private > c")
    host.run("work", "--", "sh")
    assert site.landed() == [item["id"] for item in laptop.json("review")] == [id]
    assert re.search("Accepted 1 commit.*fast-forward", laptop.run("accept").stdout)


def test_a_reject_while_a_host_works_leaves_its_item_to_land_on_the_new_branch(site, laptop, work_agent):
    gate = work_agent.gate()
    first, second = laptop.add("echo a > a"), laptop.add("echo b > b")
    third = laptop.add(f"{gate.wait}; echo c > c")
    work = site.machine().work("--", "sh")
    gate.reached()
    laptop.run("reject", first)
    gate.release()
    finish(work, 0)
    assert site.landed() == [second, third]
    assert site.git("ls-tree", "--name-only", "tabq/test").split() == ["README", "b", "c"]
    assert "+a" in site.machine().run("diff", first).stdout
