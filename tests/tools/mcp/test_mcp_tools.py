"""The tools of `tabq mcp`."""

import json
import shlex

import pytest

from support.work import task, until_workers


def ids(result):
    return [item["id"] for item in result["items"]]


def through_pipe(tool, **arguments):
    """Shell code that makes one call, to a server that is started as the SDKs start one."""
    request = {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "tools/call",
        "params": {"name": tool, "arguments": arguments},
    }
    return f'echo {shlex.quote(json.dumps(request))} | env -i HOME="$HOME" PATH="$PATH" tabq mcp'


def test_an_item_is_on_disk_before_the_reply(tabq, mcp):
    text = 'Say "héllo"\n\n\tand\u2028more'
    result = mcp.call("add", text=text, key=None)
    assert (result["tab"], result["items"]) == ("test", [{"id": 1, "state": "queued", "added": True}])
    assert "tabq work" in result["note"]
    mcp.process.kill()
    tabq.kill_broker()
    tabq.delete_segments()
    assert tabq.texts() == [text]


def test_a_plan_runs_in_the_order_of_its_dependencies_with_the_users_check(tabq, repo, work_agent, connect):
    mcp = connect("--check", "test -f a", "--repair", "1")
    first = mcp.call("add", text=task("Add a", "true", repair="echo a > a"), key="a")["items"][0]["id"]
    plan = [
        {"text": task("Add b", "cat a > b"), "key": "b", "after": [first]},
        {"text": task("Add c", "cat a b > c"), "after_keys": ["b", "a"]},
    ]
    assert ids(mcp.call("add_plan", items=plan)) == [2, 3]
    assert [item.get("waits_for") for item in mcp.call("list")["items"]] == [None, "1", "1, 2"]
    tabq.run("work", "-j", "3", "--", work_agent.path)
    assert (repo.landed(), repo.show("c")) == ([1, 2, 3], "a\na")


def test_a_key_adds_nothing_twice_even_after_the_item_has_finished(tabq, mcp, work_agent):
    plan = [{"text": "one", "key": "a"}, {"text": "two", "key": "b", "after_keys": ["a"], "park": True}]
    mcp.call("add_plan", items=plan)
    tabq.run("work", "--in-place", "--", work_agent.path)
    again = mcp.call("add_plan", items=[*plan, {"text": "three", "after_keys": ["a"]}])
    assert [(item["id"], item["state"], item["added"]) for item in again["items"]] == [
        (1, "finished", False),
        (2, "parked", False),
        (3, "queued", True),
    ]
    assert "item 1 has the key" in mcp.refusal("add", text="other words", key="a")
    assert tabq.texts() == ["two", "three"]


def test_a_bad_item_is_named_and_nothing_is_added(tabq, mcp):
    tabq.add("old")
    for item, cause in [
        ({}, "text is missing"),
        ({"text": 3}, "items[1].text must be a JSON string"),
        ({"text": " \n"}, "items[1]"),
        ({"text": "a\x1b[2J"}, "control"),
        ({"text": "x" * (1 << 20) + "x"}, "1 MiB"),
        ({"text": "a", "key": "first"}, "an earlier item of this call"),
        ({"text": "a", "after": [99]}, "no item 99"),
        ({"text": "a", "after": [-1]}, "after[0] must be a JSON integer"),
        ({"text": "a", "after": ["other:1"]}, "after[0] must be a JSON integer"),
        ({"text": "a", "key": "me", "after_keys": ["me"]}, "no existing or earlier item"),
        *(
            ({"text": text}, "starts with ! or /")
            for text in ["!id", "/login", "\n !id", "\u00a0\ufeff/model"]
        ),
        *(
            ({"text": "a", name: "true"}, f'no argument "items[1].{name}"')
            for name in ["check", "if", "raw", "repair", "attributes", "meta", "label", "front", "tab"]
        ),
    ]:
        assert cause in mcp.refusal("add_plan", items=[{"text": "good", "key": "first"}, item]), item
    assert "at most 1000" in mcp.refusal("add_plan", items=[{"text": "a"}] * 1001)
    assert "no argument" in mcp.refusal("add", text="a", check="true")
    assert tabq.texts() == ["old"]


def test_the_user_can_have_every_item_parked(connect):
    assert connect("--park").call("add", text="a", park=False)["items"][0]["state"] == "parked"


@pytest.mark.parametrize(
    ("verb", "afterwards"),
    [(["work", "--in-place", "--follow"], "queued"), (["run"], "parked")],
    ids=["work", "run"],
)
def test_text_is_parked_while_a_shell_runs_or_may_be_restarted(tabq, mcp, verb, afterwards):
    tabq.add("true")
    shell = tabq.start(*verb, "--", "bash")
    tabq.until(lambda ls: not ls["items"])
    result = mcp.call("add", text="touch made")
    assert (result["items"][0]["state"], "is a shell" in result["note"]) == ("parked", True)
    tabq.run("kill")
    shell.wait()
    assert mcp.call("add", text="touch made")["items"][0]["state"] == afterwards
    assert not (tabq.cwd / "made").exists()


def test_a_workers_agent_reaches_its_own_tab_and_its_item_is_parked(tabq, repo, work_agent):
    id = tabq.add(task("Plan", through_pipe("add", text="Do more")), "-t", "night")
    tabq.run("work", "-t", "night", "--", work_agent.path)
    result = json.loads(tabq.json("log", "-t", "night")[0]["detail"])["result"]["structuredContent"]
    assert (result["tab"], result["items"][0]["state"]) == ("night", "parked")
    assert "until a person unparks it" in result["note"]
    assert f"Do more (added by item {id})" in tabq.run("ls", "-t", "night").stdout
    assert len(work_agent.runs()) == 1


def test_reading_makes_no_tab(tabq, mcp):
    assert mcp.call("list") == mcp.call("review") == {"tab": "test", "total": 0, "items": []}
    assert "test" in mcp.refusal("show", id=1)
    mcp.refusal("add", text="/a")
    assert tabq.json("status") == []


def test_a_long_backlog_comes_in_pages_with_the_status(tabq, mcp, work_agent):
    gate = work_agent.gate()
    tabq.add(task("Slow", gate.wait))
    mcp.call("add_plan", items=[{"text": "é" * 500}] * 300)
    tabq.start("work", "--in-place", "--", work_agent.path)
    until_workers(tabq, 1)
    gate.reached()
    pages = mcp.pages("list", limit=1000)
    assert [id for page in pages for id in ids(page)] == list(range(1, 302))
    assert max(len(json.dumps(page, ensure_ascii=False).encode()) for page in pages) < 25_000
    assert pages[0]["status"]["workers"] == [{"agent": "agent", "activity": "working", "item": 1}]
    assert mcp.call("list", offset=2**64 - 1)["items"] == []


def test_results_can_be_read_whole_in_pages(tabq, repo, work_agent, mcp):
    big = tabq.add(task("Add big", "yes é€ | head -n 9000 | tee big"))
    bad = tabq.add(task("Add bad", "echo bad > bad"), "--check", "echo it is bad; false")
    waiting = tabq.add("Later", "--after", bad)
    tabq.run("work", "--", work_agent.path, status=1)

    review = [item for page in mcp.pages("review", limit=1) for item in page["items"]]
    assert [(item["id"], item["outcome"], item["files"], item.get("commit")) for item in review] == [
        (bad, "check-failed", ["bad"], None),
        (big, "ok", ["big"], repo.commits()[0].id),
    ]

    def read(id, part):
        return "".join(page["content"] for page in mcp.pages("show", id=id, part=part))

    assert len(mcp.pages("show", id=big, part="diff")) == 4
    for id in (big, bad):
        assert read(id, "diff").partition("@@")[2] == tabq.run("diff", id).stdout.partition("@@")[2]
        assert read(id, "transcript") == tabq.json("tail", id)["text"]
    assert ("it is bad" in read(bad, "detail"), read(waiting, "text")) == (True, "Later")
    assert mcp.call("show", id=big, offset=2**64 - 1)["content"] == ""
    assert "has not run yet" in mcp.refusal("show", id=waiting, part="diff")
    assert "no item 99" in mcp.refusal("show", id=99)
