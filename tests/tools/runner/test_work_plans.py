"""Dependencies, `tabq wait` and `tabq edit` under `tabq work`."""

import json

from support.work import task

SH = ("--", "sh")


def test_workers_run_a_phase_together_and_the_next_one_on_top_of_it(tabq, repo):
    first = "".join(f"- echo {i} > a{i}\n" for i in range(4))
    second = "".join(f"- cat a0 a1 a2 a3 > b{i}\n" for i in range(3))
    tabq.run("import", "--format", "md", "--phases", "-", input=f"## A\n{first}## B\n{second}".encode())
    tabq.run("work", "-j", 3, *SH)
    assert sorted(repo.landed()[:4]) == [1, 2, 3, 4]
    assert [repo.show(f"b{i}") for i in range(3)] == ["0\n1\n2\n3"] * 3


def test_wait_ends_only_when_all_that_is_left_waits_for_an_item_that_is_set_aside(tabq, repo, work_agent):
    gate = work_agent.gate()
    bad = tabq.add(task("Fails", "false"))
    behind = tabq.add(task("Waits"), "--after", tabq.add(task("Waits"), "--after", bad))
    unwanted = tabq.add(task("Dropped"), "--if", "false")
    hopeless = tabq.add(task("Never"), "--after", unwanted)
    slow = tabq.add(task("Slow", gate.wait))
    work = tabq.start("work", "--", work_agent.path)
    gate.reached()
    assert "set aside as error" in tabq.run("wait", bad, status=1).stderr
    assert f"item {bad} is set aside" in tabq.run("wait", behind, status=1).stderr
    assert "logged as dropped" in tabq.run("wait", hopeless, status=1).stderr
    tabq.run("wait", "--timeout", "1ms", status=3)
    waiting = tabq.start("wait")
    gate.release()
    assert (waiting.wait(30), work.wait(30)) == (1, 1)
    tabq.run("wait", slow)
    tabq.run("rm", hopeless)
    assert f"item {bad} is set aside" in tabq.run("wait", status=1).stderr


def test_wait_ends_when_failures_in_a_row_have_paused_the_tab(tabq, repo):
    for _ in range(4):
        tabq.add("false")
    waiting = tabq.start("wait")
    tabq.run("work", *SH, status=1)
    assert waiting.wait(30) == 1
    assert tabq.json("ls")["set_aside"] == 3


def test_an_edit_leaves_an_item_set_aside_and_its_retry_frees_the_chain(tabq, repo):
    id = tabq.add("echo 1 > a", "--check", "false")
    tabq.run("work", *SH, status=1)
    assert "1 item set aside" in tabq.run("wait", status=1).stderr
    tabq.add("cp a b", "--after", id)
    tabq.run("edit", id, "--check", "test -s a")
    item = tabq.json("show", id)
    assert (item["state"], item["outcome"], item["attributes"]["check"]) == (
        "parked",
        "check-failed",
        "test -s a",
    )
    tabq.run("retry", id)
    tabq.run("work", *SH)
    tabq.run("wait")
    assert repo.show("b") == "1"


def test_neither_export_nor_a_merge_carries_the_facts_of_an_attempt(tabq, repo):
    failed = tabq.add("false")
    tabq.run("work", *SH, status=1)
    assert json.loads(tabq.run("export", "--format", "jsonl").stdout) == {"text": "false", "park": True}
    first = tabq.add("true")
    tabq.run("merge", first, failed)
    assert tabq.json("show", first)["attributes"] == {"merged": str(failed)}


def test_a_dependent_waits_again_after_a_rejection_and_runs_after_the_retry(tabq, repo):
    id = tabq.add("echo 1 > a")
    dependent = tabq.add("cp a b", "--after", id, "--park")
    tabq.run("work", *SH)
    tabq.run("reject", id)
    tabq.run("unpark", dependent)
    assert f"item {id} was rejected" in tabq.run("work", *SH, status=1).stderr
    assert "logged as rejected" in tabq.run("wait", id, status=1).stderr
    tabq.run("retry", id)
    tabq.run("work", *SH)
    assert repo.landed() == [id, dependent]


def test_a_dependent_runs_once_a_skipped_item_is_retried(tabq, repo):
    id = tabq.add(f"test -e {tabq.home}/mended")
    dependent = tabq.add("echo 1 > b", "--after", id)
    tabq.run("work", *SH, status=1)
    tabq.run("skip", id)
    assert "logged as error" in tabq.run("wait", dependent, status=1).stderr
    (tabq.home / "mended").touch()
    tabq.run("retry", id)
    tabq.run("work", *SH)
    assert repo.landed() == [dependent]
