"""The broker serves every client, whatever the one that started it was limited to."""

import os
import resource
import subprocess
from pathlib import Path

import pytest

from support.process import TIMEOUT_S

BIG = "x" * 900_000


def run_under(tabq, prelude, *args):
    command = ["bash", "-c", f'{prelude} "$@"', "bash", *tabq.argv(*args)]
    return subprocess.run(command, env=tabq.env, capture_output=True, text=True, timeout=TIMEOUT_S)


@pytest.mark.parametrize("limit", ["-v 1500000", "-S -v 1500000", "-f 300", "-S -f 300", "-n 20", "-t 1"])
def test_a_limit_of_the_first_client_does_not_bind_the_next(tabq, limit):
    run_under(tabq, f"ulimit {limit};", "add", "-t", "first", "x")
    tabq.add(BIG)
    for number in range(12):
        tabq.run("pause", "-t", number)
    assert tabq.texts() == [BIG]
    cpu = resource.prlimit(tabq.broker_pid(), resource.RLIMIT_CPU)
    assert cpu[1] == resource.getrlimit(resource.RLIMIT_CPU)[1]


def test_a_client_with_too_little_address_space_is_told_so(tabq):
    tabq.add("a")
    broker = tabq.broker_pid()
    done = run_under(tabq, "ulimit -v 1500000;", "add", "b")
    assert done.returncode == 1
    assert "`ulimit -v` allows" in done.stderr
    assert tabq.broker_pid() == broker


def confinement(pid):
    (privileges,) = (
        line for line in Path(f"/proc/{pid}/status").read_text().splitlines() if "NoNewPrivs" in line
    )
    return os.getpriority(os.PRIO_PROCESS, pid), os.sched_getscheduler(pid), privileges


@pytest.mark.parametrize("wrapper", ["nice -n 19", "chrt --idle 0", "setpriv --no-new-privs"])
def test_the_broker_does_not_keep_the_confinement_of_the_first_client(tabq, wrapper):
    assert run_under(tabq, wrapper, "add", "a").returncode == 0
    tabq.add("b")
    broker = tabq.broker_pid()
    assert confinement(broker) == confinement(os.getpid())
    assert run_under(tabq, wrapper, "add", "c").returncode == 0
    assert tabq.texts() == ["a", "b", "c"]
    assert tabq.broker_pid() == broker


def test_the_broker_is_not_tied_to_the_first_clients_core(tabq):
    cores = os.sched_getaffinity(0)
    assert run_under(tabq, f"taskset -c {min(cores)}", "add", "a").returncode == 0
    assert os.sched_getaffinity(tabq.broker_pid()) >= cores


def test_a_limit_that_a_wrapper_gives_the_broker_is_kept(tabq):
    wrapper = tabq.home / "tabqd"
    wrapper.write_text('#!/bin/sh\nulimit -t 1000\nexec tabqd "$@"\n')
    wrapper.chmod(0o755)
    tabq.env["TABQ_BROKER"] = str(wrapper)
    tabq.add("a")
    broker = tabq.broker_pid()
    tabq.add("b")
    assert tabq.broker_pid() == broker
