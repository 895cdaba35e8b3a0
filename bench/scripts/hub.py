"""Measures `tabq work --hub` on one NATS server: how it scales with hosts, and with the backlog.

A simulated host is a clone and a state directory of its own. All share this machine's processors.
"""

from __future__ import annotations

import contextlib
import json
import os
import shutil
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from repository import BRANCH, ROOT, check_landed, enter_new_repository, git
from timing import QUICK, TABQ, Figures, main, resident_bytes, tabq

HOME = Path.home()
REMOTE = HOME / "remote.git"
SLEEPING_ITEMS, SLEEP_S = (8, 0.05) if QUICK else (48, 5)
INSTANT_ITEMS = 8 if QUICK else 200
# Enough for the longer backlog to have a checkpoint among them.
TAKEN_ITEMS = 100 if QUICK else 6000
WARM_UP_ITEMS = 20


@contextlib.contextmanager
def hub() -> Iterator[None]:
    program = shutil.which("nats-server", path=os.environ["PATH"] + ":/usr/sbin") or "nats-server"
    command = [program, "-js", "--addr=127.0.0.1", "--port=-1", f"--store_dir={HOME}/hub"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            for line in server.stderr or ():
                if "Listening for client connections on" in line:
                    os.environ["TABQ_HUB"] = "nats://" + line.split()[-1]
                if "Server is ready" in line:
                    break
            yield
        finally:
            server.kill()


def queue(text: str, count: int, *options: str) -> None:
    plan = HOME / "plan.txt"
    plan.write_text(f"{text}\n" * count)
    tabq("import", "--split", "lines", str(plan), *options)


def work_off(hosts: int, text: str, items: int) -> Figures:
    """Times all from the start of the first host to the end of the last."""
    enter_new_repository(20)
    git("clone", "--quiet", "--bare", ".", str(REMOTE))
    clones = [HOME / f"host{number}" for number in range(hosts)]
    for clone in clones:
        git(
            "clone",
            "--quiet",
            "-c",
            "user.name=Bench",
            "-c",
            "user.email=bench@example.com",
            str(REMOTE),
            str(clone),
        )
    queue(f'{text}; echo added >"item$TABQ_ITEM"', items, "--check", 'grep -qx added "item$TABQ_ITEM"')
    envs = [{**os.environ, "TABQ_STATE_DIR": f"{clone}.state"} for clone in clones]

    began = time.perf_counter()
    commands = [
        subprocess.Popen([TABQ, "work", "--", "sh"], cwd=clone, env=env, stdout=subprocess.DEVNULL)
        for clone, env in zip(clones, envs)
    ]
    statuses = [command.wait() for command in commands]
    seconds = time.perf_counter() - began

    for env in envs:
        subprocess.run([TABQ, "broker", "stop"], env=env, capture_output=True)
    if any(statuses):
        raise SystemExit(f"the hosts exited {statuses}")
    git("-C", str(ROOT), "fetch", "--quiet", str(REMOTE), f"{BRANCH}:{BRANCH}")
    check_landed([f"item{id}" for id in range(1, items + 1)])
    return {"time_ms": 1000 * seconds, "items": items, "items_per_s": items / seconds}


def hub_hosts(hosts: str) -> Figures:
    return work_off(int(hosts), f"sleep {SLEEP_S}", SLEEPING_ITEMS)


def hub_landing(hosts: str) -> Figures:
    return work_off(int(hosts), ":", INSTANT_ITEMS)


def take(count: int) -> tuple[float, float]:
    """Has one worker run that many empty items, after untimed ones. Returns the seconds and the memory."""
    command = [TABQ, "work", "--in-place", "--", "sh"]
    with subprocess.Popen(command, cwd=HOME, stdout=subprocess.PIPE, text=True) as host:
        lines = zip(range(WARM_UP_ITEMS + count), host.stdout or ())
        times = [time.perf_counter() for _, line in lines if line.split()[1] == "ok"]
        memory = resident_bytes(host.pid)
        host.terminate()
    if len(times) != WARM_UP_ITEMS + count:
        raise SystemExit(f"only {len(times)} items ended ok")
    return times[-1] - times[WARM_UP_ITEMS - 1], memory


def hub_take(waiting: str) -> Figures:
    """A short backlog is filled again after each 100 items, so that it is that long on average."""
    batch = min(int(waiting), TAKEN_ITEMS)
    seconds = memory = left = 0.0
    for _ in range(TAKEN_ITEMS // batch):
        queue(":", int(int(waiting) + WARM_UP_ITEMS + batch // 2 - left))
        taken_s, memory = take(batch)
        seconds += taken_s
        left = sum(item["state"] == "queued" for item in json.loads(tabq("ls", "--json"))["items"])
    began = time.perf_counter()
    tabq("add", ":")
    add_ms = 1000 * (time.perf_counter() - began)
    return {"time_ms": 1000 * seconds / TAKEN_ITEMS, "add_ms": add_ms, "resident_bytes": memory}


with hub():
    main({"hub_hosts": hub_hosts, "hub_landing": hub_landing, "hub_take": hub_take})
