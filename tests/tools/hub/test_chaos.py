"""Three hosts and three servers, each in a network namespace, under random kills and cut links.

A ledger outside tabq has each run of an agent, and each retry that the user asked for. TABQ_CHAOS_HUB_ITEMS
and TABQ_CHAOS_SEED steer it. The seed fixes the choices, but not the timing.
"""

import collections
import json
import os
import random
import subprocess
import time

import pytest

from support.hub import Server, Site, cluster_config
from support.process import eventually

ITEMS = int(os.environ.get("TABQ_CHAOS_HUB_ITEMS", "60"))
SEED = int(os.environ.get("TABQ_CHAOS_SEED", "1"))
FAULTS = ["kill host", "kill server", "cut host", "cut server", "power cut"]
HOST_TIMEOUT_S = 4
STALL_S = 100


class Night:
    def __init__(self, network, folder):
        self.network = network
        self.ledger = folder / "ledger"
        self.ledger.touch()
        self.retries = collections.Counter()
        self.printed = {}  # What the last retry of each item printed.
        self.faults = collections.Counter()
        nodes = [network.add() for _ in range(3)]
        addresses = [node.address for node in nodes]
        self.servers = {
            node: Server(
                folder / node.port,
                node.address,
                cluster_config(node.port, node.address, addresses),
                prefix=node.prefix,
            )
            for node in nodes
        }
        self.site = Site(
            folder, ",".join(server.url for server in self.servers.values()), network.switch.prefix
        )
        daemon = ["git", "daemon", "--export-all", "--enable=receive-pack", f"--base-path={folder}"]
        self.daemon = subprocess.Popen(
            [*network.switch.prefix, *daemon, f"--listen={network.switch_address}"],
            env=self.site.laptop.env,
            stderr=subprocess.DEVNULL,
        )
        config = f'host_timeout = "{HOST_TIMEOUT_S}s"\ncommand_timeout = "20s"\nmax_failures = "off"'
        self.hosts = {}
        for node in (network.add() for _ in range(3)):
            host = self.hosts[node] = self.site.machine(config=config, prefix=node.prefix)
            host.repo.git("remote", "set-url", "origin", f"git://{network.switch_address}/project.git")
        for machine in self.site.machines:
            machine.env["TABQ_HUB_TRUSTED"] = "1"
        self.laptop = self.site.laptop
        self.commands = dict.fromkeys(self.hosts)
        self.cut = set()

    def queue(self):
        """Every seventh item needs the file of an earlier one."""
        eventually(lambda: self.laptop.run("resume", status=None).stderr.count("no tab") == 1)
        lines = []
        for id in range(1, ITEMS + 1):
            item = {
                "id": id,
                "text": f"echo {id} >> {self.ledger}; echo {id} >> f{id}",
                "check": f"test -s f{id}",
            }
            if id % 7 == 0:
                item |= {"after": id - 2, "text": f"{item['text']}; test -s f{id - 2}"}
            lines.append(json.dumps(item))
        self.laptop.run("import", "--format", "jsonl", "--allow-commands", "-", input="\n".join(lines))

    def start_hosts(self):
        """As a service manager would."""
        for node, command in self.commands.items():
            if node not in self.cut and (command is None or command.poll() is not None):
                host = self.hosts[node]
                with open(host.home / "output", "a") as log:
                    self.commands[node] = host.start(
                        "work", "-j", "2", "--follow", "--", "sh", stdout=log, stderr=log
                    )

    def tend(self):
        """Retries what has exited. Returns how many items are left, or None if the hub is out of reach."""
        self.start_hosts()
        listed = self.laptop.run("ls", "--json", status=None)
        if listed.returncode != 0:
            assert listed.returncode == 1 and "hub" in listed.stderr, listed
            return None
        items = json.loads(listed.stdout)["items"]
        for item in (item for item in items if item["state"] == "parked"):
            assert item["outcome"] == "exited", item
            # One that is not confirmed may have been stored all the same.
            done = self.laptop.run("retry", item["id"], "--if-revision", item["revision"], status=None)
            assert done.returncode in (0, 4) or "hub" in done.stderr, done
            self.retries[item["id"]] += done.returncode == 0 or "may or may not" in done.stderr
            self.printed[item["id"]] = done.stderr
        return len(items)

    def runs(self):
        return collections.Counter(map(int, self.ledger.read_text().split()))

    def tend_until(self, condition):
        deadline = time.monotonic() + STALL_S
        while not condition(left := self.tend()):
            assert time.monotonic() < deadline, (
                f"stalled with {left} left: {self.laptop.run('why', status=None)}"
            )
            # Each look takes processor time from the hosts.
            time.sleep(0.3)
        return left

    def suffer(self, fault, choice):
        """Returns the function that mends it."""
        self.faults[fault] += 1
        node = choice.choice(list(self.servers if "server" in fault else self.hosts))
        self.cut.add(node)
        if fault.startswith("cut"):
            self.network.cut(node)
            return lambda: self.network.mend(node)
        node.kill_all()
        if fault == "power cut":
            self.hosts[node].delete_segments()
        return self.servers[node].start if "server" in fault else lambda: None


@pytest.mark.timeout(200 + 2 * ITEMS)
def test_a_night_of_kills_and_cuts_loses_nothing_and_runs_nothing_twice(network, tmp_path):
    choice = random.Random(SEED)
    night = Night(network, tmp_path)
    try:
        night.queue()
        # Each fault lasts until some more items have run, so the other machines must get on without that one.
        step = max(ITEMS // 150, 3)

        def work_on():
            goal = night.runs().total() + choice.randint(step, 2 * step)
            waiting = lambda: len(night.runs()) < ITEMS - 2 * step  # noqa: E731
            night.tend_until(lambda left: night.runs().total() >= goal or not waiting())
            return waiting()

        while work_on():
            mend = night.suffer(FAULTS[night.faults.total() % len(FAULTS)], choice)
            work_on()
            mend()
            night.cut.clear()
        night.tend_until(lambda left: left == 0)

        everything = list(range(1, ITEMS + 1))
        runs = night.runs()
        assert sorted(runs) == everything
        assert {
            id: night.printed.get(id) for id, count in runs.items() if count > 1 + night.retries[id]
        } == {}
        assert sorted(night.site.landed()) == everything
        assert night.site.git("log", "--format=", "--numstat", "main..tabq/test").count("1\t0\tf") == ITEMS
        reviewed = night.laptop.json("review")
        assert [(item["id"], item["outcome"], item["files"]) for item in reviewed] == [
            (id, "ok", [f"f{id}"]) for id in everything
        ]
        print(f"seed {SEED}: {dict(night.faults)}, {night.retries.total()} retries, {runs.total()} runs")
    finally:
        for node in night.hosts:
            node.kill_all()
        night.site.close()
