"""What `tabq work` checks before it takes an item, and --detach."""

import shutil

import pytest

from support.process import eventually, is_running
from support.work import Repository, finish, set_aside, task, until_workers


def test_outside_a_repository_it_names_in_place_which_works(tabq):
    tabq.env["GIT_CEILING_DIRECTORIES"] = str(tabq.cwd.parent)
    assert "--in-place" in tabq.run("work", "--", "sh", status=2).stderr
    assert not tabq.state_dir.exists()
    tabq.add("echo here > file")
    tabq.run("work", "--in-place", "--", "sh")
    assert (tabq.cwd / "file").read_text() == "here\n"


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        (["-j", "0", "--", "sh"], "from 1 to 64"),
        (["-j", "65", "--", "sh"], "from 1 to 64"),
        (["-j", "many", "--", "sh"], "whole number"),
        (["--driver", "pigeon", "--", "sh"], "command"),
        (["--detach", "--driver", "pigeon", "--", "sh"], "pigeon"),
        (["--", ""], "empty"),
        ([], "COMMAND"),
    ],
)
def test_bad_usage_is_refused_before_anything_is_made(tabq, repo, options, problem):
    assert problem in tabq.run("work", *options, status=2).stderr
    assert not tabq.state_dir.exists()


def test_only_work_can_start_a_worker(tabq):
    assert "tabq work" in tabq.run("__worker", "test", "command", "/", "in-place", "sh", status=2).stderr


def test_an_untracked_script_runs_by_its_relative_path_with_its_own_flags(tabq, repo):
    repo.write({"agent.sh": '#!/bin/sh\nprintf "%s|" "$@" > flags\n'})
    (repo.root / "agent.sh").chmod(0o755)
    tabq.add("go")
    done = tabq.run("work", "--", "./agent.sh", "-j", "--", "", "./two words")
    assert repo.show("flags") == "-j|--||./two words|"
    assert "ncommitted" in done.stderr


def test_the_config_file_applies(tabq, repo):
    tabq.add("cp ignored/made result")
    tabq.config.write_text('setup = "mkdir -p ignored; echo warm > ignored/made"\n')
    tabq.run("work", "--", "sh")
    assert repo.show("result") == "warm"


@pytest.mark.parametrize("options", [[], ["--detach"]])
@pytest.mark.parametrize("program", ["no-such-agent", "./README"])
def test_a_command_that_cannot_run_pauses_the_tab_and_harms_no_item(tabq, repo, inbox, options, program):
    id = tabq.add("true")
    done = tabq.run("work", "-j", "2", *options, "--", program, status=1)
    assert program.lstrip("./") in done.stderr and "tabq resume" in done.stderr
    assert inbox.event() == "paused"
    listing = tabq.json("ls")
    assert listing["paused"] and [(item["id"], item["state"]) for item in listing["items"]] == [
        (id, "queued")
    ]


def test_run_and_work_conflict_both_ways(tabq, repo, work):
    command = work("--follow")
    until_workers(tabq, 1)
    assert "worker" in tabq.run("run", "--", "sh", status=4).stderr
    tabq.run("kill")
    finish(command, 0)

    tabq.start("run", "--", "sh")
    tabq.until(lambda ls: ls["hold"] != "no-agent")
    for options in ([], ["--detach"]):
        assert "runner" in tabq.run("work", *options, "--", "sh", status=4).stderr


def test_another_repository_is_refused_while_the_tab_has_workers_or_results(tabq, repo, work):
    other = Repository(tabq, tabq.home / "other")
    command = work("--follow")
    until_workers(tabq, 1)
    assert str(repo.root) in tabq.run("work", "--", "sh", cwd=other.root, status=4).stderr
    tabq.add(task("Add a", "echo a > a"))
    tabq.until(lambda ls: not ls["items"])
    command.terminate()
    finish(command, 0)
    assert str(repo.root) in tabq.run("work", "--", "sh", cwd=other.root, status=4).stderr


def test_another_checkouts_tab_is_refused(tabq, repo):
    del tabq.env["TABQ_TAB"]
    tabq.add("true")
    twin = shutil.copytree(repo.root, tabq.home / repo.root.name)
    assert "belongs to" in tabq.run("work", "-t", repo.root.name, "--", "sh", cwd=twin, status=4).stderr


def test_a_results_branch_that_is_checked_out_is_refused(tabq, repo):
    tabq.add("true")
    repo.git("checkout", "--quiet", "-b", "tabq/test")
    assert "tabq/test" in tabq.run("work", "--detach", "--", "sh", status=4).stderr
    assert not set_aside(tabq)


def test_detach_returns_once_the_workers_have_joined_and_they_end_by_themselves(tabq, repo, agent):
    gate = agent.gate()
    id = tabq.add(task("Add a", f"{gate.wait}; echo a > a"))
    assert tabq.run("work", "--detach", "-j", "2", "--", agent.path).stdout == ""
    workers = [worker["pid"] for worker in tabq.json("ls")["workers"]]
    assert len(workers) == 2
    gate.release()
    eventually(lambda: not any(map(is_running, workers)))
    assert repo.landed() == [id]


def test_a_tab_with_workers_is_not_dropped_and_gets_no_other_agent(tabq, repo, agent, work):
    tabq.run("run", "--", "sh", "-c", f"echo >> {tabq.home}/starts")
    gate = agent.gate()
    command = work("--follow")
    until_workers(tabq, 1)
    for setting in ("replay", "autostart"):
        tabq.run("set", setting, "true")
    tabq.add(task("One", gate.wait))
    tabq.add(task("Two"))
    gate.reached()
    assert "tabq kill" in tabq.run("drop", "--force", status=4).stderr
    assert tabq.run("up").stdout == tabq.run("up", "--autostart").stdout == ""
    gate.release()
    assert not tabq.until(lambda ls: not ls["items"])["paused"]
    tabq.run("kill")
    finish(command, 0)
    assert (tabq.home / "starts").read_text() == "\n"
