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
    if name == "data":
        if isinstance(value, dict):
            return value.get("hex") or (value["repeat"] * value["times"]).encode().hex()
        return value.encode().hex()
    if isinstance(value, dict):
        return {key: on_wire(field, key) for key, field in value.items()}
    if isinstance(value, list):
        return [on_wire(element) for element in value]
    return None if value == "none" else value


def part(got, wanted):
    """`got` without the fields that `wanted` leaves out."""
    if wanted == "any":
        return wanted
    if isinstance(got, dict) and isinstance(wanted, dict) and wanted:
        return {key: part(got[key], wanted[key]) for key in got if key in wanted}
    if isinstance(got, list) and isinstance(wanted, list) and len(got) == len(wanted):
        return list(map(part, got, wanted))
    return got


def steady(value, name=None):
    """A reply without what differs from run to run."""
    if isinstance(value, dict):
        return {key: steady(field, key) for key, field in value.items()}
    if isinstance(value, list):
        return list(map(steady, value))
    if name == "added_at":
        assert abs(value / 1000 - time.time()) < 600
        return None
    if name in ("pid", "owner_pid", "changes"):
        return bool(value)
    return re.sub(r"pid \d+", "pid", value) if isinstance(value, str) else value


class Stage:
    def __init__(self, directory):
        self.instance = Instance(directory)
        self.clock = self.instance.drive_clock()
        self.start_ms = self.clock.utc_ms
        self.clients = {key: Client(key[1], self.instance) for key in itertools.product("ab", COMMANDS)}
        self.janitor = Client("cpp", self.instance)
        self.references = {}

    def play(self, name, a, b):
        """Returns each step's reply."""
        self.clock.utc_ms = self.start_ms
        self.clock.advance(0)
        cast = {"a": self.clients["a", a], "b": self.clients["b", b]}
        try:
            for client in cast.values():
                client.call("open", name="test")
            replies = [self.step(cast, on_wire(step), step) for step in CASES[name]["steps"]]
            for client in cast.values():
                if client.process:
                    client.call("close")
            return replies
        except BaseException:
            for client in cast.values():
                client.kill()
            raise
        finally:
            for tab in self.janitor.call("list_tabs"):
                self.janitor.call("drop_tab", name=tab, force=True)

    def step(self, cast, arguments, written):
        if "advance" in arguments:
            return self.clock.advance(arguments["advance"] / 1000)
        role = "a" if "a" in arguments else "b"
        client, verb = cast[role], arguments.pop(role)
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
        assert part(reply, wanted) == wanted, f"{client.language}: {written}: {str(reply)[:2000]}"
        assert says in reply.get("message", ""), f"{client.language}: {written}"
        return steady(reply)

    def reference(self, name):
        if name not in self.references:
            self.references[name] = self.play(name, "cpp", "cpp")
        return self.references[name]


@pytest.fixture(scope="module")
def stage(tmp_path_factory):
    stage = Stage(tmp_path_factory.mktemp("conformance"))
    yield stage
    for client in (*stage.clients.values(), stage.janitor):
        client.kill()
    stage.instance.close()


@pytest.mark.parametrize(("name", "a", "b"), RUNS)
def test_case(stage, name, a, b):
    for step, got, reference in zip(CASES[name]["steps"], stage.play(name, a, b), stage.reference(name)):
        assert got == reference, step
