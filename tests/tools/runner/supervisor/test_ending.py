"""When `tabq work` ends by itself, and with what status."""

from pathlib import Path

from support.process import Lines, eventually
from support.work import finish, set_aside, task, until_workers


def test_with_nothing_to_do_it_says_so(work):
    lines, errors = finish(work("-j", "3"), 0)
    assert not lines and errors == "tabq: nothing to do\n"


def test_a_chain_runs_to_its_end_although_workers_are_idle_between_its_items(tabq, repo, work):
    ids = [tabq.add(task("Step", "echo 0 >> steps"))]
    for step in range(1, 6):
        ids.append(tabq.add(task("Step", f"echo {step} >> steps"), "--after", ids[-1]))
    _, errors = finish(work("-j", "3"), 0)
    assert repo.landed() == ids
    assert errors.endswith("tabq: 6 done; see `tabq review -t test`\n")
    assert tabq.json("ls")["workers"] == []


def test_an_item_set_aside_gives_1_and_its_dependents_are_named(tabq, repo, work):
    bad = tabq.add(task("Fail", "exit 3"))
    waiting = tabq.add(task("Wait"), "--after", bad)
    good = tabq.add(task("Add a", "echo a > a"))
    _, errors = finish(work(), 1)
    assert "1 done, 1 set aside, 1 left" in errors and f"Item {waiting} waits" in errors
    assert repo.landed() == [good]
    # The next command takes nothing, but the item can still never run.
    finish(work(), 1)
    tabq.run("rm", waiting)
    finish(work(), 0)


def test_an_item_that_is_retried_and_lands_in_the_same_run_has_ended_well(tabq, agent, work):
    gate = agent.gate()
    flaky = tabq.add(task("Flaky", "[ $RUN = 2 ]"))
    tabq.add(task("Slow", gate.wait))
    command = work()
    gate.reached()
    tabq.run("retry", flaky)
    gate.release()
    assert "2 done;" in finish(command, 0)[1]


def test_parked_items_do_not_keep_it(tabq, work):
    tabq.run("park", tabq.add(task("Later")))
    finish(work(), 0)


def test_it_waits_for_an_item_that_is_due_later(tabq, repo, work):
    clock = tabq.drive_clock()
    id = tabq.add(task("Add a", "echo a > a"), "--in", "1h")
    command = work()
    tabq.until_hold("scheduled")
    clock.advance(3600)
    finish(command, 0)
    assert repo.landed() == [id]


def test_it_waits_out_the_users_pause_and_says_so(tabq, repo, work):
    id = tabq.add(task("Add a", "echo a > a"))
    tabq.run("pause")
    command = work()
    assert "tabq resume" in Lines(command.stderr).next()
    tabq.run("resume")
    finish(command, 0)
    assert repo.landed() == [id]


def test_a_pause_by_tabq_ends_it_after_the_running_items(tabq, repo, agent, work):
    gate = agent.gate()
    tabq.run("set", "max_failures", "1")
    slow = tabq.add(task("Slow", f"{gate.wait}; echo a > a"))
    bad = tabq.add(task("Fail", "exit 1"))
    tabq.add(task("Never"))
    command = work("-j", "2")
    tabq.until(lambda ls: ls["paused"])
    gate.release()
    _, errors = finish(command, 1)
    assert "1 done, 1 set aside, 1 left" in errors and "the tab is paused" in errors
    assert repo.landed() == [slow] and set_aside(tabq) == {bad: "error"}


def test_follow_waits_for_more_also_through_a_pause_by_tabq(tabq, repo, work):
    tabq.run("set", "max_failures", "1")
    command = work("--follow")
    until_workers(tabq, 1)
    lines = Lines(command.stdout)
    tabq.add(task("Fail", "exit 1"))
    assert "error" in lines.next()
    id = tabq.add(task("Add a", "echo a > a"))
    tabq.run("resume")
    assert lines.next().split()[:2] == [str(id), "ok"]


def test_a_command_stays_for_an_item_that_waits_on_another_commands_item(tabq, repo, agent, work):
    gate = agent.gate()
    slow = tabq.add(task("Slow", f"{gate.wait}; echo a > a"))
    first = work()
    gate.reached()
    finish(work(), 0)

    both = agent.gate()
    later = [tabq.add(task(name, f"{both.wait}; cp a {name}"), "--after", slow) for name in "bc"]
    second = work()
    until_workers(tabq, 2)
    gate.release()
    both.reached()
    both.reached()
    both.release(2)
    assert (len(finish(first, 0)[0]), len(finish(second, 0)[0])) == (2, 1)
    assert sorted(repo.landed()) == [slow, *later]


def test_it_waits_for_another_tabs_item_only_while_that_tab_has_workers(tabq, agent, work):
    gate = agent.gate()
    other = tabq.add(task("Slow", gate.wait), "-t", "other")
    tabq.add(task("Next"), "--after", f"other:{other}")
    assert "other" in finish(work(), 1)[1]

    theirs = work("-t", "other")
    gate.reached()
    ours = work()
    until_workers(tabq, 1)
    gate.release()
    finish(theirs, 0)
    assert len(finish(ours, 0)[0]) == 1


def test_it_outlives_the_broker_and_the_tabs_shared_memory(tabq, repo, agent, work):
    gate = agent.gate()
    ids = [tabq.add(task("Slow", f"{gate.wait}; echo a > a")), tabq.add(task("Next", "echo b > b"))]
    command = work()
    gate.reached()
    tabq.kill_broker()
    tabq.delete_segments()
    until_workers(tabq, 1)
    gate.release()
    finish(command, 0)
    assert repo.landed() == ids


def test_an_idle_command_sleeps(tabq, work):
    command = work("--follow")
    until_workers(tabq, 1)
    status = Path(f"/proc/{command.pid}/status")

    def wakes():
        return status.read_text().split("\nvoluntary_ctxt_switches:")[1].split()[0]

    def slept_through_a_read():
        before = wakes()
        tabq.run("ls")
        return wakes() == before and "State:\tS" in status.read_text()

    eventually(slept_through_a_read)
