"""Runs each case of cases/ between each pair of languages."""

import itertools
import re
import time
from pathlib import Path

import pytest
import tomllib

from clients.conformance.clients import COMMANDS, Client
from support.instance import Instance

CASES = {
    name: case
    for path in sorted((Path(__file__).parent / "cases").glob("*.toml"))
    for name, case in tomllib.loads(path.read_text()).items()
}
RUNS = [
    (name, *pair)
    for name, case in CASES.items()
    for pair in itertools.product(COMMANDS, repeat=2)
    if not set(pair) & set(case.get("without", []))
]


def on_wire(value, name=None):
    if name in ("data", "result"):
        if isinstance(value, dict):
            return value.get("hex") or (value["repeat"] * value["times"]).encode().hex()
        return value.encode().hex()
    if isinstance(value, dict):
        return {key: on_wire(field, key) for key, field in value.items()}
    if isinstance(value, list):
        return [on_wire(element) for element in value]
    return None if value == "none" else value


def restricted(got, wanted):
    """`got` without the fields that `wanted` leaves out."""
    if wanted == "any":
        return wanted
    if isinstance(got, dict) and isinstance(wanted, dict) and wanted:
        return {key: restricted(got[key], wanted[key]) for key in got if key in wanted}
    if isinstance(got, list) and isinstance(wanted, list) and len(got) == len(wanted):
        return list(map(restricted, got, wanted))
    return got


def normalized(value, name=None):
    """The reply with the values that differ from run to run, such as pids, made constant."""
    if isinstance(value, dict):
        return {key: normalized(field, key) for key, field in value.items()}
    if isinstance(value, list):
        return list(map(normalized, value))
    if name == "added_at":
        assert abs(value / 1000 - time.time()) < 600
        return None
    if name in ("pid", "owner_pid", "program", "changes", "revision"):
        return bool(value)
    return re.sub(r"(\S{1,32} \()?pid \d+", "pid", value) if isinstance(value, str) else value


class Harness:
    def __init__(self, directory):
        self.instance = Instance(directory)
        self.clock = self.instance.drive_clock()
        self.start_ms = self.clock.utc_ms
        self.clients = {key: Client(key[1], self.instance) for key in itertools.product("ab", COMMANDS)}
        self.admin, self.worker = Client("cpp", self.instance), Client("cpp", self.instance)
        self.references = {}

    def run(self, name, a, b):
        """Runs a case with clients in the languages `a` and `b`, and returns each step's reply."""
        self.clock.utc_ms = self.start_ms
        self.clock.advance(0)
        pair = {"a": self.clients["a", a], "b": self.clients["b", b]}
        if any("worker" in step for step in CASES[name]["steps"]):
            pair["worker"] = self.worker
        try:
            for client in pair.values():
                client.call("open", name="test")
            replies = [self.step(pair, on_wire(step), step) for step in CASES[name]["steps"]]
            for client in pair.values():
                if client.process:
                    client.call("close")
            return replies
        except BaseException:
            for client in pair.values():
                client.kill()
            raise
        finally:
            for tab in self.admin.call("list_tabs"):
                self.admin.call("drop_tab", name=tab, force=True)

    def step(self, pair, arguments, written):
        if "advance" in arguments:
            return self.clock.advance(arguments["advance"] / 1000)
        role = next(each for each in pair if each in arguments)
        client, verb = pair[role], arguments.pop(role)
        if verb == "kill":
            return client.kill()
        wanted = (
            {"error": arguments.pop("fails")}
            if "fails" in arguments
            else {"ok": arguments.pop("gives", None)}
        )
        says = arguments.pop("says", "")
        if arguments.get("seen") == "now":
            arguments["seen"] = client.call("status")["changes"]
        reply = client.ask(verb, **arguments)
        assert restricted(reply, wanted) == wanted, f"{client.language}: {written}: {str(reply)[:2000]}"
        assert says in reply.get("message", ""), f"{client.language}: {written}"
        return normalized(reply)

    def reference(self, name):
        if name not in self.references:
            self.references[name] = self.run(name, "cpp", "cpp")
        return self.references[name]


@pytest.fixture(scope="module")
def harness(tmp_path_factory):
    harness = Harness(tmp_path_factory.mktemp("conformance"))
    yield harness
    for client in (*harness.clients.values(), harness.admin, harness.worker):
        client.kill()
    harness.instance.close()


@pytest.mark.parametrize(("name", "a", "b"), RUNS)
def test_case(harness, name, a, b):
    for step, got, reference in zip(CASES[name]["steps"], harness.run(name, a, b), harness.reference(name)):
        assert got == reference, step
