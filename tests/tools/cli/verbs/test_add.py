"""What add takes as a prompt, and what it refuses."""

import os
import resource
import subprocess

import pytest

MIB = 1 << 20


def test_add_prints_only_the_id_and_warns_of_no_agent(tabq):
    done = tabq.run("add", "write", "the tests")
    assert done.stdout == "1\n"
    assert "no agent" in done.stderr
    listing = tabq.json("ls")
    expected = {"tab": "test", "paused": False, "hold": "no-agent", "deadline": None}
    assert expected.items() <= listing.items()
    expected = {"id": 1, "text": "write the tests", "state": "queued", "outcome": None}
    assert expected.items() <= listing["items"][0].items()


def test_the_broker_keeps_no_descriptor_of_the_add_that_started_it(tabq):
    # Each substitution lasts until every copy of its pipe is closed: here as descriptors 1, 2 and 7.
    script = 'id=$(tabq add x 2>&1 7>&1); echo "$id"'
    done = subprocess.run(["bash", "-c", script], env=tabq.env, capture_output=True, text=True, timeout=30)
    assert done.stdout.splitlines()[0] == "1"
    assert tabq.broker_pid()


def test_words_arrive_as_typed(tabq):
    texts = ["[a, b]", "[]", "{}", "%%", "++", "ls", "- a bullet", "-5", '"quoted"', "a=b", "$(id) \\"]
    for text in texts:
        tabq.run("add", text)
    tabq.run("add", "--", "--front", "-t", "--")
    assert tabq.texts() == [*texts, "--front -t --"]


def test_text_is_cleaned_alike_from_each_source(tabq):
    given = "\ufeff\r\n  one\r\n\ttwo\r三 \r\n\r\n"
    (tabq.cwd / "prompt").write_bytes(given.encode())
    tabq.run("add", given)
    tabq.run("add", "-", input=given)
    tabq.run("add", "-f", "prompt")
    assert tabq.texts() == ["one\n\ttwo\n三"] * 3


@pytest.mark.parametrize(
    "bad",
    [b"\x1b[201~", b"\x03", "\x9b".encode(), b"\x9b", b"\x00", b"\x7f", b"\xed\xa0\x80"],
    ids=["end of paste", "ctrl-c", "csi", "bare csi", "nul", "del", "surrogate"],
)
def test_keys_and_invalid_utf8_are_refused_saying_where(tabq, bad):
    done = tabq.run("add", "-", input=b"fine\nab" + bad + b"c", status=2)
    assert "line 2, column 3" in done.stderr
    assert done.stderr.rstrip("\n").isprintable()
    assert done.stdout == ""
    assert tabq.json("status") == []


def test_blank_text_and_unreadable_files_are_refused(tabq):
    assert "blank" in tabq.run("add", " \n\t", status=2).stderr
    assert "blank" in tabq.run("add", "-", status=2).stderr
    assert '"nowhere": No such file' in tabq.run("add", "-f", "nowhere", status=2).stderr
    assert "Is a directory" in tabq.run("add", "-f", ".", status=2).stderr
    assert tabq.json("status") == []


def test_the_limit_is_on_the_cleaned_prompt(tabq):
    assert "1 MiB" in tabq.run("add", "-", input="x" * (MIB + 1), status=2).stderr
    id = tabq.add("\ufeffa" + "\r\n" * (MIB - 2) + "b\r\n")
    assert tabq.run("show", id).stdout == "a" + "\n" * (MIB - 2) + "b"


def test_endless_input_is_refused_in_little_memory(tabq):
    def limit_memory():
        resource.setrlimit(resource.RLIMIT_DATA, (32 * MIB, 32 * MIB))

    with subprocess.Popen(["yes"], stdout=subprocess.PIPE) as yes:
        add = tabq.start("add", "-", stdin=yes.stdout, stderr=subprocess.PIPE, preexec_fn=limit_memory)
        assert b"1 MiB" in add.communicate()[1]
    assert add.returncode == 2
    assert tabq.json("status") == []


def test_front_park_raw_and_key(tabq):
    nudge = tabq.add("nudge", "--key", "inbox")
    assert tabq.add("nudge again", "--key", "inbox") == nudge
    tabq.add("later", "--park")
    tabq.add("!ls", "--front", "--raw")
    items = tabq.json("ls")["items"]
    assert [(item["text"], item["state"], "raw" in item["attributes"]) for item in items] == [
        ("!ls", "queued", True),
        ("nudge", "queued", False),
        ("later", "parked", False),
    ]
    tabq.run("rm", nudge)
    assert tabq.add("nudge", "--key", "inbox") != nudge


def test_racing_first_adds_share_one_broker_and_tab(tabq):
    adds = [tabq.start("add", f"job {n}", stdout=subprocess.PIPE) for n in range(8)]
    ids = {int(add.communicate()[0]): f"job {n}" for n, add in enumerate(adds)}
    assert len(ids) == 8
    assert {item["id"]: item["text"] for item in tabq.json("ls")["items"]} == ids


def test_output_that_cannot_be_written_is_an_error(tabq):
    id = tabq.add("x")
    with open("/dev/full", "wb") as full:
        assert tabq.start("show", id, stdout=full).wait() == 1
    assert tabq.start("ls", preexec_fn=lambda: os.close(1)).wait() == 1
    assert tabq.texts() == ["x"]
