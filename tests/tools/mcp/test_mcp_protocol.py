"""`tabq mcp` as a JSON-RPC peer."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from support.process import TIMEOUT_S

VERSION = "io.modelcontextprotocol/protocolVersion"
STATELESS = {VERSION: "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}}
PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
PONG = {"jsonrpc": "2.0", "id": 1, "result": {}}


def test_initialize_agrees_on_a_version(mcp):
    served = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"]
    for wanted in [*served, "2026-07-28", "2999-01-01"]:
        result = mcp.request("initialize", protocolVersion=wanted, capabilities={}, unknown=1)["result"]
        assert result["protocolVersion"] == (wanted if wanted in served else "2025-11-25")
        assert (result["capabilities"], result["serverInfo"]["name"]) == ({"tools": {}}, "tabq")
    assert mcp.request("initialize")["error"]["code"] == -32602


def test_a_request_that_names_its_version_needs_no_initialize(mcp):
    found = mcp.request("server/discover", _meta=STATELESS)["result"]
    assert (found["supportedVersions"][0], found["capabilities"]) == ("2026-07-28", {"tools": {}})
    for result in (found, mcp.request("tools/list", _meta=STATELESS)["result"]):
        assert (result["resultType"], result["ttlMs"], result["cacheScope"]) == ("complete", 0, "private")
    added = mcp.request("tools/call", name="add", arguments={"text": "a"}, _meta=STATELESS)["result"]
    assert (added["resultType"], added["isError"]) == ("complete", False)

    error = mcp.request("tools/list", _meta={**STATELESS, VERSION: "2999-01-01"})["error"]
    assert error["code"] == -32022
    assert error["data"] == {"requested": "2999-01-01", "supported": found["supportedVersions"]}
    assert mcp.request("tools/list", _meta={VERSION: "2026-07-28"})["error"]["code"] == -32602


def test_only_the_tools_that_add_are_not_read_only(mcp):
    tools = mcp.request("tools/list")["result"]["tools"]
    read_only = {tool["name"]: tool["annotations"]["readOnlyHint"] for tool in tools}
    assert read_only == {"add": False, "add_plan": False, "list": True, "review": True, "show": True}


def test_notifications_and_replies_get_no_reply(mcp):
    for method in ("notifications/initialized", "notifications/cancelled", "unknown"):
        mcp.write({"jsonrpc": "2.0", "method": method})
    mcp.write(
        {"jsonrpc": "2.0", "method": "tools/call", "params": {"name": "add", "arguments": {"text": "a"}}}
    )
    mcp.write(PONG)
    mcp.write(b" \r")
    assert mcp.call("list")["total"] == 0


def test_a_bad_message_gets_an_error_and_the_next_an_answer(mcp):
    call = {**PING, "method": "tools/call"}
    for line, id, code in [
        (b"hello", None, -32700),
        (b'{"jsonrpc": "2.0", "id": 1', None, -32700),
        (b"\xff\x00", None, -32700),
        (b"[" * 100_000, None, -32700),
        (b"7", None, -32600),
        ([], None, -32600),
        ([PING] * 101, None, -32600),
        ({}, None, -32600),
        ({**PING, "id": None}, None, -32600),
        ({**PING, "id": [1]}, None, -32600),
        ({**PING, "jsonrpc": "1.0"}, 1, -32600),
        ({**PING, "method": 3}, 1, -32600),
        ({**PING, "method": "resources/list"}, 1, -32601),
        ({**PING, "params": [1]}, 1, -32602),
        ({**call, "params": {"name": "accept"}}, 1, -32602),
        ({**call, "params": {"name": "add", "arguments": "a"}}, 1, -32602),
    ]:
        mcp.write(line)
        reply = mcp.read()
        assert (reply.get("id"), reply["error"]["code"]) == (id, code), line
        mcp.write(PING)
        assert mcp.read() == PONG


def test_a_batch_gets_a_batch(mcp):
    mcp.write([PING, {"jsonrpc": "2.0", "method": "notifications/initialized"}, {**PING, "id": 2}])
    assert mcp.read() == [PONG, {**PONG, "id": 2}]


@pytest.mark.parametrize(
    ("piece", "count"), [(b"x" * (1 << 20), 300), (b'","' * (1 << 18), 4)], ids=["long", "wide"]
)
def test_an_oversized_message_is_refused_in_bounded_memory(mcp, piece, count):
    mcp.process.stdin.write(b'{"jsonrpc": "2.0", "id": 9, "method": "ping", "params": {"id": 3, "a": ["')
    for _ in range(count):
        mcp.process.stdin.write(piece)
    mcp.write(b'"]}}')
    reply = mcp.read()
    assert (reply["id"], reply["error"]["code"]) == (9, -32600)
    mcp.write(PING)
    assert mcp.read() == PONG
    peak_kib = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{mcp.process.pid}/status").read_text())[1]
    assert int(peak_kib) < 200 << 10


def test_it_answers_all_that_it_has_read_and_ends_with_its_input(tabq):
    done = tabq.run("mcp", input=json.dumps(PING) + "\r\n" + json.dumps(PING))
    assert ([json.loads(line) for line in done.stdout.splitlines()], done.stderr) == ([PONG, PONG], "")
    assert not tabq.state_dir.exists()


def test_it_ends_quietly_when_nobody_reads(connect):
    mcp = connect(stderr=subprocess.PIPE)
    mcp.process.stdout.close()
    mcp.write(PING)
    assert (mcp.process.wait(TIMEOUT_S), mcp.process.stderr.read()) == (0, b"")
