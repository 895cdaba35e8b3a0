"""A client for `tabq mcp`."""

import json
import subprocess

import pytest

from support.process import Lines


class Client:
    def __init__(self, tabq, *options, **popen):
        pipe = subprocess.PIPE
        self.process = tabq.start("mcp", *options, stdin=pipe, stdout=pipe, **popen)
        self._lines = Lines(self.process.stdout)

    def write(self, line):
        self.process.stdin.write((line if isinstance(line, bytes) else json.dumps(line).encode()) + b"\n")
        self.process.stdin.flush()

    def read(self):
        return json.loads(self._lines.next())

    def request(self, method, **params):
        self.write({"jsonrpc": "2.0", "id": "x", "method": method, "params": params})
        reply = self.read()
        assert (reply["jsonrpc"], reply["id"]) == ("2.0", "x")
        return reply

    def call(self, tool, **arguments):
        result = self.request("tools/call", name=tool, arguments=arguments)["result"]
        assert not result["isError"], result
        assert json.loads(result["content"][0]["text"]) == result["structuredContent"]
        return result["structuredContent"]

    def refusal(self, tool, **arguments):
        result = self.request("tools/call", name=tool, arguments=arguments)["result"]
        assert result["isError"], result
        return result["content"][0]["text"]

    def pages(self, tool, **arguments):
        pages = [self.call(tool, **arguments)]
        while "next_offset" in pages[-1]:
            pages.append(self.call(tool, **arguments, offset=pages[-1]["next_offset"]))
        return pages


@pytest.fixture
def connect(tabq):
    """A function that starts a server with those options."""
    return lambda *options, **popen: Client(tabq, *options, **popen)


@pytest.fixture
def mcp(connect):
    return connect()
