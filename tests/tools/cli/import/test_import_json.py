"""Importing JSON Lines, and the files of other programs."""

import json

import pytest


def lines(*values):
    return "".join(json.dumps(value) + "\n" for value in values)


def test_json_lines_take_the_options_of_add(tabq, import_file):
    full = {"Text": "b\r\nc", "as-file": True, "fresh": False, "label": None, "meta": {"n": 1}, "park": True}
    keyed = {"text": "d", "key": "k", "at": "2030-01-31T23:30:00+01:00"}
    done = import_file("a.jsonl", "\ufeff" + lines("a", full) + "\r\n" + lines(keyed, keyed), "--fresh")
    assert done.stdout == "1\n2\n3\n3\n"
    a, b, d = tabq.json("ls")["items"]
    assert (a["text"], a["attributes"]) == ("a", {"fresh": ""})
    assert (b["text"], b["state"], b["attributes"]) == ("b\nc", "parked", {"as_file": "", "meta.n": "1"})
    assert d["due_at"] == "2030-01-31T22:30:00.000Z"


def test_after_may_name_an_id_of_the_file(tabq, import_file):
    tabq.add("old")
    tabq.add("older")
    import_file(
        "a.jsonl",
        lines({"text": "review", "after": 1}, {"text": "write", "id": 1}, {"text": "x", "after": 2}),
    )
    found = [(item["state"], item["attributes"].get("after")) for item in tabq.json("ls")["items"][2:]]
    assert found == [("queued", "4"), ("queued", None), ("queued", "2")]


@pytest.mark.parametrize("command", [{"check": "make"}, {"IF": "make"}, {"text": " !make", "raw": True}])
@pytest.mark.parametrize("name", ["a.jsonl", "a.json"])
def test_commands_need_permission(tabq, import_file, name, command):
    values = ["a", {"text": "b", **command}]
    content = lines(*values) if name == "a.jsonl" else json.dumps(values)
    error = import_file(name, content, "--check", "mine", status=2).stderr
    assert "--allow-commands" in error
    assert "make" in error
    assert not tabq.state_dir.exists()
    assert import_file(name, content, "--allow-commands").stdout == "1\n2\n"


@pytest.mark.parametrize(
    ("name", "content", "causes"),
    [
        ("a.jsonl", '"a"\n\n{"text": "b",}\n', ["line 3", "not JSON"]),
        ("a.jsonl", '"a"\n7\n', ["line 2", "a string or an object"]),
        ("a.jsonl", lines({"text": "a", "chekc": "x"}), ["chekc", "check"]),
        ("a.jsonl", lines({"text": "a", "fresh": "yes"}), ["true or false"]),
        ("a.jsonl", lines({"label": "a"}), ['no "text"']),
        ("a.jsonl", lines("a", {"text": "b", "repair": 1}), ["line 2", "needs --check"]),
        ("a.jsonl", lines("a", {"text": "b", "after": "web:1"}), ["line 2", "web"]),
        ("a.jsonl", lines({"text": "a", "attributes": {"check": "make"}}), ["is an option"]),
        (
            "a.jsonl",
            lines({"text": "a", "id": 1, "after": 2}, {"text": "b", "id": 2, "after": 1}),
            ["itself"],
        ),
        ("a.jsonl", lines("a", "\x1b[2J"), ["line 2", "U+001B"]),
        ("a.json", '[\n"a",\n"b"\n"c"]', ["line 4", "not JSON"]),
        ("a.json", '[\n"a",\n{"text": "b"},\n7\n]', ["line 4", "/2"]),
        ("a.json", "[" * 100_000 + "]" * 100_000, ["nests"]),
        ("a.json", '{\n"tasks": []}', ["queues"]),
        ("a.json", '{"version": 9, "queues": {}}', ["version 9"]),
        ("a.json", '{"queues": {\n"a": [{"text": "x"}],\n"b": [\n{"text": ""}]}}', ["line 4", "/queues/b/0"]),
        ("a.json", json.dumps({"queues": {"a": [{"text": "x"}], "b" * 81: [{"text": "x"}]}}), ["81"]),
    ],
    ids=range(17),
)
def test_a_fault_gives_its_line_and_makes_no_tab(tabq, import_file, name, content, causes):
    error = import_file(name, content, status=2).stderr
    assert all(cause in error for cause in causes), error
    assert tabq.json("status") == []


def test_an_array_under_the_name_of_json_lines(tabq, import_file):
    import_file("a.jsonl", '[\n{"text": "a", "check": "make", "repair": 2.0}\n]', "--allow-commands")
    assert tabq.json("show", 1)["attributes"] == {"check": "make", "repair": "2"}


def test_fleetcrown_s_queue_file(tabq, import_file):
    import_file("agent-queue-my.app", json.dumps(["first", "two\nlines"]))
    assert tabq.texts() == ["first", "two\nlines"]


def test_munder_difflin_s_roster_fills_a_tab_per_agent(tabq, import_file):
    nudge = {"id": "m2", "text": "mail", "ts": 2, "instruction": "read it", "precondition": "inbox-nonempty"}
    queues = {
        "jim": [{"id": "m1", "text": "sell", "ts": 1, "manual": True}, nudge],
        "pam": [nudge],
        "toby": [],
    }
    done = import_file(
        "roster.json", json.dumps({"version": 1, "agents": [], "queues": queues}), "-t", "ignored"
    )
    assert done.stdout == "1\n2\n1\n"
    assert "precondition of 2 items" in done.stderr
    assert [tab["tab"] for tab in tabq.json("status")] == ["jim", "pam"]
    assert tabq.texts("-t", "jim") == ["sell", "read it"]
    assert tabq.json("show", 2, "-t", "jim")["attributes"]["label"] == "mail"


def entry(comment, **more):
    marker = {"markerNumber": 1, "element": "button", "nearbyText": "", "boundingBox": {"x": 1}}
    page = {"url": "http://web.localhost/", "title": "Shop\x1b", "stackName": "dev", "markers": [marker]}
    return {"entryId": comment[:9], "createdAt": 1, "annotation": {"comment": comment, **page}, **more}


def state(*queues):
    return json.dumps({"version": 2, "queues": queues}, indent=2)


def test_devhost_s_state_gives_paused_tabs_that_keep_the_annotations(tabq, import_file):
    first = entry("make it red", actionId="fix")
    queue = {"queueId": "q1", "pauseReason": None, "currentEntry": first, "pendingEntries": [entry("then")]}
    import_file(
        "state.json", state(queue, {"queueId": "q2", "currentEntry": None, "pendingEntries": [entry("x")]})
    )
    assert [(tab["tab"], tab["paused"]) for tab in tabq.json("status")] == [("q1", True), ("q2", True)]
    one, two = tabq.json("ls", "-t", "q1")["items"]
    assert one["text"] == (
        "make it red\n\nPage: Shop\\x1b\nURL: http://web.localhost/\nStack: dev\n\n"
        'Marker 1:\n- boundingBox: {"x":1}\n- element: button\n- markerNumber: 1'
    )
    assert json.loads(one["attributes"]["devhost.entry"]) == first
    assert (two["attributes"]["label"], two["attributes"]["as_file"]) == ("then", "")


def test_a_tab_that_refuses_its_items_undoes_the_others(tabq, import_file):
    tabq.add("old", "-t", "q1")
    queues = [{"queueId": name, "currentEntry": entry("x")} for name in ("q1", "q2")]
    too_big = {"queueId": "q3", "currentEntry": entry("x" * 200_000)}
    assert "256 KiB" in import_file("state.json", state(*queues, too_big), status=2).stderr
    assert [(tab["tab"], tab["paused"], tab["item_count"]) for tab in tabq.json("status")] == [
        ("q1", False, 1)
    ]
