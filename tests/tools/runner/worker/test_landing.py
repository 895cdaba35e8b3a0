"""An item's way from its turn to one commit on the branch: checks, repairs, rebases and conflicts."""

from support.work import ended, task, why_set_aside


def test_each_item_is_one_commit_and_a_failure_holds_up_only_its_dependents(tabq, repo):
    repo.make_dirty()
    before = repo.fingerprint()
    first = tabq.add("echo 1 > a; git add a; git commit -qm mine; echo 2 > b", "--check", "test -f a")
    bad = tabq.add("echo bad > c; exit 7")
    tabq.add("echo 3 > d", "--after", bad)
    last = tabq.add("cat a > e", "--after", first)
    tabq.run("work", "-j", 2, "--", "sh", status=1)
    assert [(each.trailers, each.files) for each in repo.commits()] == [
        ([f"test/{first}"], ["a", "b"]),
        ([f"test/{last}"], ["e"]),
    ]
    assert why_set_aside(tabq, bad)[0] == "error"
    assert "+bad" in tabq.run("diff", bad).stdout
    assert [item["state"] for item in tabq.json("ls")["items"]] == ["parked", "queued"]
    assert repo.fingerprint() == before


def test_what_setup_if_and_the_check_leave_is_not_committed(tabq, repo, agent):
    repo.write({"ignored/secret": "key\n"})
    tabq.run("set", "setup", "echo s > from-setup; echo s >> README")
    tabq.run("set", "copy", "ignored/secret")
    text = task("Add a", "cat from-setup ignored/secret > a", "test ! -e from-check && echo good >> a")
    check = "touch from-check; test -f from-setup && grep good a"
    id = tabq.add(text, "--if", "touch from-if", "--check", check, "--repair", 1)
    tabq.run("work", "--", agent.path)
    assert [each.files for each in repo.commits()] == [["a"]]
    assert repo.show("a") == "s\nkey\ngood"
    assert [run.turn for run in agent.runs(id)] == ["first", "repair"]
    assert ended(tabq, id)["attributes"]["repairs"] == "1"


def test_a_check_that_stays_failed_sets_the_item_aside_with_its_output(tabq, repo, agent):
    id = tabq.add(task("Add a", "echo 1 > a", "echo 2 >> a"), "--check", "echo broken; false", "--repair", 2)
    tabq.run("work", "--", agent.path, status=1)
    assert why_set_aside(tabq, id) == ("check-failed", "broken\n(exit status 1)")
    assert [run.turn for run in agent.runs(id)] == ["first", "repair", "repair"]
    assert "+1\n+2\n+2\n" in tabq.run("diff", id).stdout
    assert tabq.run("tail", id).stdout.count("(exit status 1)") >= 3


def test_a_shell_gets_no_repair(tabq, repo, tmp_path):
    id = tabq.add(f"echo ran >> {tmp_path}/runs; touch a", "--check", "false", "--repair", 2)
    tabq.run("work", "--", "sh", status=1)
    assert why_set_aside(tabq, id)[0] == "check-failed"
    assert (tmp_path / "runs").read_text() == "ran\n"
    assert "Find the cause" not in tabq.run("tail", id).stdout


def test_an_item_that_changes_nothing_is_ok_unless_it_asks_or_fails_its_check(tabq, repo):
    idle = tabq.add("echo all was well")
    asks = tabq.add("echo 'Which of the two do you mean?'")
    fails = tabq.add("true", "--check", "false")
    dropped = tabq.add("touch a", "--if", "false")
    asks_too = tabq.add("touch b; echo 'Anything else?'")
    tabq.run("work", "--", "sh", status=1)
    assert (ended(tabq, idle)["outcome"], ended(tabq, idle)["unchanged"]) == ("ok", True)
    assert why_set_aside(tabq, asks)[0] == "blocked"
    assert "Which of the two" in why_set_aside(tabq, asks)[1]
    assert why_set_aside(tabq, fails)[0] == "check-failed"
    assert ended(tabq, dropped)["outcome"] == "dropped"
    assert repo.landed() == [asks_too]


def race(tabq, agent, winner, loser, *options, command=None, status=0, **turns):
    """Starts two items from one base, and lets the second go on once the first has landed. Returns its id."""
    first, second = agent.gate(), agent.gate()
    wrap = (lambda code, **_: code) if command else (lambda code, **more: task("Change", code, **more))
    one = tabq.add(wrap(f"{first.wait}; {winner}"))
    id = tabq.add(wrap(f"{second.wait}; {loser}", **turns), *options)
    work = tabq.start("work", "-j", 2, "--", command or agent.path)
    first.reached(), second.reached()
    first.release()
    tabq.run("wait", one)
    second.release()
    assert work.wait(30) == status
    return id


def test_the_check_runs_again_on_a_moved_tip(tabq, repo, agent):
    id = race(tabq, agent, "touch a", "touch b", "--check", "test ! -e a", status=1)
    assert why_set_aside(tabq, id)[0] == "check-failed"
    assert repo.landed() == [1]


def test_a_check_that_fails_only_on_the_tip_is_repaired_there(tabq, repo, agent):
    check = ["--check", "test ! -e a || test -s b", "--repair", 1]
    race(tabq, agent, "echo 1 > a", "touch b", *check, repair="cat a > b")
    assert [each.files for each in repo.commits()] == [["a"], ["b"]]
    assert repo.show("b") == "1"


def test_the_agent_resolves_a_conflict_and_the_result_is_checked(tabq, repo, agent, tmp_path):
    check = ["--check", f"cat README >> {tmp_path}/checked"]
    id = race(tabq, agent, "echo one > README", "echo two > README", *check, conflict="echo both > README")
    assert (repo.landed(), repo.show("README")) == ([1, id], "both")
    assert "README" in agent.runs(id)[1].prompt
    assert (tmp_path / "checked").read_text() == "two\nboth\n"


def assert_conflict(tabq, repo, id):
    assert why_set_aside(tabq, id)[0] == "conflict"
    assert (repo.landed(), repo.show("README")) == ([1], "one")
    assert "-hello\n+two\n" in tabq.run("diff", id).stdout


def test_markers_that_are_left_are_a_conflict(tabq, repo, agent):
    id = race(tabq, agent, "echo one > README", "echo two > README", conflict="true", status=1)
    assert_conflict(tabq, repo, id)
    assert len(agent.runs(id)) == 2


def test_a_resolving_turn_that_fails_is_a_conflict(tabq, repo, agent):
    turn = "echo both > README; exit 1"
    assert_conflict(
        tabq, repo, race(tabq, agent, "echo one > README", "echo two > README", conflict=turn, status=1)
    )


def test_giving_up_the_items_changes_is_no_resolution(tabq, repo, agent):
    turn = "echo one > README"
    assert_conflict(
        tabq, repo, race(tabq, agent, "echo one > README", "echo two > README", conflict=turn, status=1)
    )


def test_a_shell_gets_no_conflict_to_resolve(tabq, repo, agent):
    id = race(tabq, agent, "echo one > README", "echo two > README", command="sh", status=1)
    assert_conflict(tabq, repo, id)
    assert "Resolve" not in tabq.run("tail", id).stdout


def test_a_change_that_another_item_has_made_is_no_commit(tabq, repo, agent):
    id = race(tabq, agent, "echo same > README", "echo same > README")
    assert (repo.landed(), ended(tabq, id)["unchanged"]) == ([1], True)


def test_a_finished_commit_waits_while_the_user_has_the_branch_checked_out(tabq, repo, agent):
    gate = agent.gate()
    id = tabq.add(task("Add a", f"{gate.wait}; touch a"))
    tabq.start("work", "--follow", "--", agent.path)
    gate.reached()
    repo.git("switch", "--quiet", "tabq/test")
    gate.release()
    assert "checked out" in tabq.until(lambda ls: ls["paused"])["notice"]
    repo.git("switch", "--quiet", "main")
    tabq.run("resume")
    tabq.run("wait", id)
    assert (repo.landed(), len(agent.runs())) == ([id], 1)


def test_items_run_in_the_subfolder_that_work_was_started_in(tabq, repo):
    (repo.root / "new").mkdir()
    tabq.add("touch a", "--check", "test -f a")
    tabq.run("work", "--", "sh", cwd=repo.root / "new")
    assert repo.commits()[0].files == ["new/a"]


def test_an_item_can_queue_another_even_if_the_state_directory_is_relative(tabq, repo):
    tabq.env["TABQ_STATE_DIR"] = "../state"
    tabq.add('"$TABQ_PROGRAM" add "touch b"')
    tabq.run("work", "--", "sh")
    tabq.run("unpark", 2)
    tabq.run("work", "--", "sh")
    assert [each.files for each in repo.commits()] == [["b"]]


def test_in_place_runs_checks_and_repairs_in_the_directory_itself(tabq, agent):
    id = tabq.add(task("Add a", "echo bad > a", "echo good > a"), "--check", "grep good a", "--repair", 1)
    tabq.run("work", "--in-place", "--", agent.path)
    assert ((tabq.cwd / "a").read_text(), ended(tabq, id)["commit"]) == ("good\n", None)
