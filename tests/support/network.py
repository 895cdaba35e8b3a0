"""Machines in network namespaces of a test's own, which a bridge joins. This needs root."""

import contextlib
import os
import signal
import subprocess
from pathlib import Path

import pytest

from support.process import kill_and_wait


class Namespace:
    """Lasts as long as its first process, which only waits. `prefix` runs a command inside."""

    def __init__(self):
        command = ["unshare", "--net", "sh", "-c", "echo; read -r _"]
        self._holder = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        if not self._holder.stdout.readline():
            pytest.skip("this user cannot make a network namespace")
        self.pid = self._holder.pid
        self.prefix = ["nsenter", f"--net=/proc/{self.pid}/ns/net"]
        self.ip("link", "set", "lo", "up")

    def ip(self, *args):
        subprocess.run([*self.prefix, "ip", *map(str, args)], check=True)

    def _processes(self):
        own = os.readlink(f"/proc/{self.pid}/ns/net")
        for link in Path("/proc").glob("[0-9]*/ns/net"):
            with contextlib.suppress(OSError):
                if os.readlink(link) == own and int(link.parts[2]) != self.pid:
                    yield int(link.parts[2])

    def kill_all(self):
        """Ends all that the test has started inside. All are suspended first, so none sees another die."""
        while pids := list(self._processes()):
            for pid in pids:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGSTOP)
            for pid in pids:
                kill_and_wait(pid)

    def close(self):
        self.kill_all()
        self._holder.communicate()


class Network:
    """`switch` has the bridge, at `switch_address`."""

    switch_address = "10.19.0.1"

    def __init__(self):
        self.switch = Namespace()
        self._nodes = []
        self.switch.ip("link", "add", "name", "hub0", "up", "type", "bridge")
        self.switch.ip("address", "add", f"{self.switch_address}/24", "dev", "hub0")

    def add(self):
        """Returns a namespace that has an `address` on the network."""
        node = Namespace()
        self._nodes.append(node)
        node.address, node.port = f"10.19.0.{len(self._nodes) + 1}", f"port{len(self._nodes)}"
        self.switch.ip(
            "link", "add", "name", node.port, "type", "veth", "peer", "name", "eth0", "netns", node.pid
        )
        node.ip("address", "add", f"{node.address}/24", "dev", "eth0")
        node.ip("link", "set", "eth0", "up")
        self.mend(node)
        return node

    def cut(self, node):
        """Its packets are lost from now on, and nobody is told."""
        self.switch.ip("link", "set", node.port, "nomaster")

    def mend(self, node):
        self.switch.ip("link", "set", node.port, "master", "hub0", "up")

    def close(self):
        for node in [*self._nodes, self.switch]:
            node.close()
