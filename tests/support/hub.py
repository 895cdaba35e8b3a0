"""Real NATS servers, and machines that share a hub and a git remote.

    def test_an_item_lands(site):
        id = site.laptop.add("echo a > a")
        site.machine().run("work", "--", "sh")
        assert site.landed() == [id]

TABQ_NATS_SERVER names another server program than the one on PATH.
"""

import contextlib
import json
import os
import random
import select
import shutil
import socket
import subprocess
import threading
import time

from support.instance import Instance
from support.process import TIMEOUT_S, eventually
from support.work import Repository

NATS_SERVER = os.environ.get("TABQ_NATS_SERVER") or shutil.which(
    "nats-server", path=f"{os.environ['PATH']}:/usr/sbin"
)


def loopback_address():
    """One of a test's own, so that it can choose its ports, and start a server on them again."""
    return "127." + ".".join(str(random.SystemRandom().randrange(1, 255)) for _ in range(3))


class Server:
    """`prefix` is a command that runs the server, as in a network namespace."""

    def __init__(self, folder, host=None, config="", jetstream=True, prefix=()):
        assert NATS_SERVER, "nats-server is not installed; run tests/run"
        self.host = host or loopback_address()
        self.url = f"nats://{self.host}:4222"
        self.store = folder / "store"
        self._log = folder / "log"
        self._command = [*prefix, NATS_SERVER, "--config", str(folder / "conf"), "--log", str(self._log)]
        folder.mkdir()
        stored = f'jetstream {{ store_dir: "{self.store}" }}' if jetstream else ""
        (folder / "conf").write_text(f"listen: {self.host}:4222\n{stored}\n{config}\n")
        self.process = None
        self.start()

    def start(self):
        self._log.write_text("")
        self.process = subprocess.Popen(self._command)
        eventually(lambda: "Server is ready" in self._log.read_text() or self.process.poll() is not None)
        assert self.process.poll() is None, self._log.read_text()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def request(self, subject, body):
        """One request in NATS's text protocol, as another program would make it. Returns the reply's JSON."""
        payload = body if isinstance(body, bytes) else json.dumps(body).encode()
        with socket.create_connection((self.host, 4222), TIMEOUT_S) as link, link.makefile("rb") as lines:
            head = f'CONNECT {{"verbose":false}}\r\nSUB reply 1\r\nPUB {subject} reply {len(payload)}\r\n'
            link.sendall(head.encode() + payload + b"\r\n")
            while not lines.readline().startswith(b"MSG "):
                pass
            return json.loads(lines.readline())

    def stream(self):
        """JetStream's description of the server's one stream."""
        (stream,) = self.request("$JS.API.STREAM.LIST", {})["streams"]
        return stream


def cluster_config(name, host, hosts):
    routes = ", ".join(f"nats-route://{each}:6222" for each in hosts)
    return f"server_name: {name}\ncluster {{ name: tabq, listen: {host}:6222, routes: [{routes}] }}"


class Relay:
    """A link to a server that a test can cut, or make lose the server's replies to some requests."""

    def __init__(self, server):
        self._server = server
        self._listener = socket.create_server((loopback_address(), 4222))
        self.url = f"nats://{self._listener.getsockname()[0]}:4222"
        self.is_cut = False
        self.deaf_after = None  # Bytes. The replies to the next connection that sends them are lost.
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                threading.Thread(target=self._copy, args=(self._listener.accept()[0],), daemon=True).start()

    def _copy(self, near):
        with contextlib.suppress(OSError), near, socket.create_connection((self._server.host, 4222)) as far:
            deaf = False
            while True:
                source = select.select([near, far], [], [])[0][0]
                data = source.recv(1 << 16)
                if not data or self.is_cut:
                    return
                if source is near and self.deaf_after and self.deaf_after in data:
                    deaf, self.deaf_after = True, None
                if source is near or not deaf:
                    (far if source is near else near).sendall(data)

    def close(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()


class Machine(Instance):
    """An instance of tabq whose commands use the hub. `repo` is its clone."""

    def __init__(self, folder, url, prefix=()):
        folder.mkdir()
        super().__init__(folder)
        self.env["TABQ_HUB"] = url
        self.prefix = list(prefix)
        self.repo = Repository(self, commit=False)

    def argv(self, *args):
        return [*self.prefix, *super().argv(*args)]

    def work(self, *args):
        """Starts `tabq work` with its output on pipes."""
        return self.start("work", *args, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)

    def until(self, condition, *options, timeout=TIMEOUT_S):
        """`watch` is no verb for a hub, so this asks `ls` again and again."""
        deadline = time.monotonic() + timeout
        while True:
            listed = self.run("ls", "--json", *options, status=None)
            if listed.returncode == 0 and condition(listing := json.loads(listed.stdout)):
                return listing
            assert time.monotonic() < deadline, f"it never happened: {listed.stdout}{listed.stderr}"

    def host_dirs(self):
        return list((self.state_dir / "hubs").glob("*"))

    def close(self):
        self.prefix = []
        super().close()
        for folder in self.host_dirs():
            self.env["TABQ_STATE_DIR"] = str(folder)
            super().close()


class Site:
    """A git remote with one commit, and the machines that have cloned it. `laptop` is the first."""

    def __init__(self, folder, url, prefix=()):
        self.folder = folder
        self.url = url
        self.remote = folder / "project.git"
        self.machines = []
        self.laptop = Machine(folder / "laptop", url, prefix)
        self.machines.append(self.laptop)
        repo = self.laptop.repo
        repo.commit({"README": "hello\n"}, "Start")
        repo.git("clone", "--quiet", "--bare", ".", self.remote)
        repo.git("remote", "add", "origin", self.remote)

    def machine(self, url=None, config="", prefix=()):
        machine = Machine(self.folder / f"machine{len(self.machines)}", url or self.url, prefix)
        self.machines.append(machine)
        machine.config.write_text(config)
        machine.repo.git("remote", "add", "origin", self.remote)
        machine.repo.git("pull", "--quiet", "origin", "main")
        return machine

    def git(self, *args, **options):
        return self.laptop.repo.git(*args, cwd=self.remote, **options)

    def landed(self, branch="tabq/test"):
        """The ids of the items whose commits the remote's branch has and its main has not, in order."""
        trailers = self.git(
            "log", "--reverse", "--format=%(trailers:key=Tabq-Item,valueonly)", f"main..{branch}"
        )
        return [int(each.rpartition("/")[2]) for each in trailers.split()]

    def close(self):
        for machine in self.machines:
            machine.close()
