"""Signals, `tabq kill`, `tabq cancel`, and workers that die."""

import os
import signal

import pytest

from support.process import Lines, eventually, is_running, kill_and_wait
from support.work import finish, set_aside, task, until_workers


def start_stubborn(tabq, agent):
    """Queues an item that writes a file, and starts a process that leaves its session, environment and
    parent, and ignores SIGTERM. Returns its id, and a function that waits for both processes' ids."""
    own, hidden = agent.gate(), agent.gate()
    script = tabq.home / f"hidden-{id(hidden)}"
    script.write_text(f"trap '' TERM HUP; {hidden.wait}")
    code = f"echo half > half; (env -i setsid sh {script} >/dev/null 2>&1 &); {own.wait}"
    return tabq.add(task("Stubborn", code)), lambda: [own.reached(), hidden.reached()]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_interrupts_every_item_and_leaves_nothing_running(tabq, repo, agent, work, number):
    (first, first_pids), (second, second_pids) = start_stubborn(tabq, agent), start_stubborn(tabq, agent)
    tabq.add(task("Never"))
    command = work("-j", "2")
    pids = first_pids() + second_pids() + until_workers(tabq, 2)
    command.send_signal(number)
    lines, errors = finish(command, 1)
    assert not any(map(is_running, pids))
    assert set_aside(tabq) == {first: "interrupted", second: "interrupted"}
    assert len(lines) == len(repo.kept()) == 2 and "2 set aside, 1 left" in errors


def test_a_second_ctrl_c_kills_a_slow_worker_at_once_and_the_files_are_kept(tabq, repo, agent, work):
    gate, once = agent.gate(), tabq.home / "filtered"
    repo.commit({".gitattributes": "half filter=slow\n"})
    repo.git("config", "filter.slow.clean", f"[ -e {once} ] || {{ : > {once}; {gate.wait}; }}; cat")
    id, started = start_stubborn(tabq, agent)
    command = work()
    pids = started() + until_workers(tabq, 1)
    command.send_signal(signal.SIGINT)
    pids.append(gate.reached())
    command.send_signal(signal.SIGINT)
    command.communicate(timeout=8)
    assert not any(map(is_running, pids))
    assert set_aside(tabq) == {id: "exited"}
    assert repo.show("half", repo.kept()[0]) == "half"


def test_under_nohup_a_hangup_ends_nothing(tabq, agent, work):
    gate = agent.gate()
    tabq.add(task("Slow", gate.wait))
    command = work(preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))
    gate.reached()
    command.send_signal(signal.SIGHUP)
    gate.release()
    finish(command, 0)


def test_kill_ends_every_command_and_returns_when_all_is_gone(tabq, agent, work):
    id, started = start_stubborn(tabq, agent)
    busy = work()
    pids = started()
    idle = work("--follow", "-j", "2")
    pids += [*until_workers(tabq, 3), busy.pid, idle.pid]
    assert tabq.run("kill").stderr == ""
    assert not any(map(is_running, pids))
    assert set_aside(tabq) == {id: "interrupted"}
    finish(busy, 1)
    finish(idle, 0)


def test_kill_reaches_a_suspended_command_and_worker(tabq, agent, work):
    id, started = start_stubborn(tabq, agent)
    command = work()
    pids = started()
    tabq.until(lambda ls: ls["workers"][0]["activity"] == "working")
    for pid in (command.pid, *until_workers(tabq, 1)):
        os.kill(pid, signal.SIGSTOP)
    tabq.run("kill")
    assert not any(map(is_running, pids))
    assert set_aside(tabq) == {id: "interrupted"}
    finish(command, 1)


def test_cancel_sets_one_item_aside_and_the_rest_go_on(tabq, repo, agent, work):
    id, started = start_stubborn(tabq, agent)
    later = tabq.add(task("Add a", "echo a > a"))
    command = work()
    pids = started()
    assert "queued" in tabq.run("cancel", later, status=4).stderr
    tabq.run("cancel", 99, status=1)
    tabq.run("cancel", id)
    assert not any(map(is_running, pids))
    assert set_aside(tabq) == {id: "interrupted"}
    finish(command, 1)
    assert repo.landed() == [later]


def test_workers_end_with_a_killed_command(tabq, agent, work):
    id, started = start_stubborn(tabq, agent)
    command = work("-j", "2")
    pids = started() + until_workers(tabq, 2)
    command.kill()
    eventually(lambda: not any(map(is_running, pids)))
    assert set_aside(tabq) == {id: "interrupted"}


def test_a_killed_worker_is_cleared_up_reported_and_replaced(tabq, repo, agent, work):
    gate, notified = agent.gate(), agent.gate()
    # What a notify command leaves in the background is adopted like a worker's orphans, but must be spared.
    (tabq.home / "notify").write_text(notified.wait)
    tabq.run("set", "notify", f'[ "$TABQ_ITEM" != 1 ] || sh {tabq.home}/notify &')
    tabq.add(task("Fail", "exit 1"))
    id, started = start_stubborn(tabq, agent)
    other = tabq.add(task("Other", f"{gate.wait}; echo a > a"))
    later = tabq.add(task("Later", "echo b > b"))
    command = work("-j", "2")
    pids, others_agent = started(), gate.reached()
    notifier = notified.reached()
    [worker] = (each["pid"] for each in tabq.json("ls")["workers"] if each["item"] == id)
    kill_and_wait(worker)

    lines = Lines(command.stdout)
    assert [lines.next().split()[1] for _ in range(3)] == ["error", "exited", "ok"]
    assert not any(map(is_running, pids)) and is_running(others_agent) and is_running(notifier)
    notified.release()
    gate.release()
    assert f"the worker of item {id} ended: signal 9" in finish(command, 1)[1]
    assert repo.landed() == [later, other]
    assert repo.show("half", repo.kept()[0]) == "half"


def test_a_worker_that_a_stray_signal_ends_is_replaced(tabq, repo, agent, work):
    gate = agent.gate()
    id = tabq.add(task("Slow", gate.wait))
    later = tabq.add(task("Later", "echo b > b"))
    command = work()
    gate.reached()
    os.kill(*until_workers(tabq, 1), signal.SIGTERM)
    finish(command, 1)
    assert set_aside(tabq) == {id: "interrupted"} and repo.landed() == [later]


def test_workers_that_keep_dying_pause_the_tab(tabq, agent, work, inbox):
    gate = agent.gate()
    for _ in range(7):
        tabq.add(task("Fatal", gate.wait))
    command = work()
    for _ in range(5):
        gate.reached()
        kill_and_wait(*until_workers(tabq, 1))
    _, errors = finish(command, 1)
    assert "5 set aside, 2 left" in errors and "5 times in a row" in errors
    assert tabq.json("ls")["paused"]
    assert sorted(inbox.event() for _ in range(6)) == ["paused", *["stopped"] * 5]
