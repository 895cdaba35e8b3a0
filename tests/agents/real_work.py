"""`tabq work` with the real Claude Code, and nobody present."""

import json
import subprocess
import time
from dataclasses import dataclass, field

import pytest

from agents import subscription

CLAUDE = ["claude", "--permission-mode", "acceptEdits", "--allowedTools", "Bash(tee *)"]
CHECK = "! grep -rn broken --include='*.txt' ."
DENIED = "python3 -c pass"
NIGHT_S = 500


@dataclass
class Task:
    script: str
    outcome: str = "ok"
    files: dict[str, str] = field(default_factory=dict)  # What it lands, or what is kept.
    reason: str = ""
    id: int = 0


def troubles():
    """Two pairs that conflict, and then one task for each other kind of trouble."""
    merge = "THEN RUN<echo both | tee shared.txt>"
    return [
        Task(f"WRITE<shared.txt=left> {merge}"),
        Task(f"WRITE<shared.txt=right> {merge}"),
        Task("WRITE<stubborn.txt=left> THEN SAY<I cannot resolve it.>"),
        Task("WRITE<stubborn.txt=right> THEN SAY<I cannot resolve it.>"),
        Task("WRITE<hung.txt=broken> THEN HANG", "timeout", {"hung.txt": "broken"}, "idle_timeout"),
        Task("WRITE<mended.txt=broken> THEN WRITE<mended.txt=good>", files={"mended.txt": "good"}),
        Task(
            "WRITE<hopeless.txt=broken>", "check-failed", {"hopeless.txt": "broken"}, "hopeless.txt:1:broken"
        ),
        Task(f"WRITE<denied.txt=good> RUN<{DENIED}>", files={"denied.txt": "good"}),
        Task(f"RUN<{DENIED}>", "blocked", reason=DENIED),
        Task("ERR500 THEN WRITE<after-500.txt=good>", files={"after-500.txt": "good"}),
        Task("WRITE<down.txt=broken> THEN ERR500", "error", {"down.txt": "broken"}, "500"),
        Task("ERR429 THEN WRITE<after-429.txt=good>", files={"after-429.txt": "good"}),
        Task("DROP THEN WRITE<after-drop.txt=good>", files={"after-drop.txt": "good"}),
        Task("CUTOFF THEN CUTOFF", "error", reason="output token maximum"),
    ]


def import_plan(project):
    """Queues 40 tasks. Plain ones stand between the troubles, which would otherwise reach max_failures."""
    plain = (Task(f"WRITE<plain{n}.txt={n}>", files={f"plain{n}.txt": str(n)}) for n in range(26))
    special = troubles()
    tasks = special[:4]
    for trouble in special[4:]:
        tasks += [next(plain), next(plain), trouble]
    tasks += plain
    plan = project.home / "plan.md"
    plan.write_text("".join(f"- [ ] Task {n}: {task.script}\n" for n, task in enumerate(tasks)))
    project.run("import", plan, "--check", CHECK, "--repair", "1")
    for task, item in zip(tasks, project.json("ls")["items"]):
        task.id = item["id"]
    return tasks


def start_together(project, pairs):
    """Sets a `setup` in which the items of a pair wait for each other, so that they have the same base."""
    cases = "".join(f"{a.id}) other={b.id};; {b.id}) other={a.id};; " for a, b in pairs)
    wait = 'touch "$HOME/$TABQ_ITEM"; until test -e "$HOME/$other"; do sleep 0.1; done'
    project.run("set", "setup", f"case $TABQ_ITEM in {cases}*) exit 0;; esac; {wait}")


def expect_conflicts(resolved, stubborn, landed):
    """Either item of a pair may have come first."""
    first, second = sorted(resolved, key=lambda task: landed.index(task.id))
    first.files = {"shared.txt": "left" if first is resolved[0] else "right"}
    second.files = {"shared.txt": "both"}
    for task, side in zip(stubborn, ("left", "right")):
        task.files = {"stubborn.txt": side}
    loser = stubborn[1] if stubborn[0].id in landed else stubborn[0]
    loser.outcome, loser.reason = "conflict", "stubborn.txt"


def test_forty_tasks_are_done_by_morning(project, repo, model_prompts):
    repo.make_dirty()
    before = repo.fingerprint()
    tasks = import_plan(project)
    assert len(tasks) == 40
    start_together(project, [tasks[:2], tasks[2:4]])
    for setting in (("idle_timeout", "15s"), ("ask_timeout", "2s"), ("limit_backoff", "2s")):
        project.run("set", *setting)

    project.run("work", "-j", "3", "--", *CLAUDE, status=1, timeout=NIGHT_S)

    assert repo.fingerprint() == before
    landed = repo.landed()
    expect_conflicts(tasks[:2], tasks[2:4], landed)
    review = {entry["id"]: entry for entry in project.json("review")}
    assert {id: entry["outcome"] for id, entry in review.items()} == {task.id: task.outcome for task in tasks}
    assert sorted(landed) == [task.id for task in tasks if task.outcome == "ok"]
    commits = dict(zip(landed, repo.commits()))
    parked = {item["id"] for item in project.json("ls")["items"] if item["state"] == "parked"}
    assert parked == set(review) - set(landed)

    clone = project.home / "clone"
    repo.git("clone", "--quiet", repo.root, clone)
    for task in tasks:
        entry = review[task.id]
        assert entry["files"] == list(task.files), task
        assert all(figure > 0 for figure in entry["usage"].values()), task
        if task.outcome == "ok":
            assert entry["commit"] == commits[task.id].id
            assert commits[task.id].files == list(task.files)
            repo.git("checkout", "--quiet", entry["commit"], cwd=clone)
            assert {name: (clone / name).read_text().strip() for name in task.files} == task.files
            subprocess.run(CHECK, shell=True, cwd=clone, check=True)
        else:
            assert entry["commit"] is None
            assert task.reason in entry["detail"], task
            for text in task.files.values():
                assert f"\n+{text}\n" in project.run("diff", task.id).stdout, task

    # A plain task is two requests, for each of which the mock counts 10 tokens of input and 5 of output.
    usage = review[tasks[-1].id]["usage"]
    assert (usage["input_tokens"], usage["output_tokens"]) == (20, 10)
    prompts = model_prompts()
    for task in tasks:
        retried = task.script.startswith(("ERR", "DROP"))  # Claude Code itself tries such a request again.
        assert retried or prompts.count(review[task.id]["text"]) == 1, task


@pytest.mark.parametrize(
    ("text", "flags", "reason"),
    [
        ("ERR401", [], "Invalid API key"),
        ("NOCREDIT", [], "Credit balance is too low"),
        ("hello", ["--settings", json.dumps({"env": {"ANTHROPIC_API_KEY": ""}})], "Not logged in"),
        ("hello", ["--no-such-flag"], "unknown option '--no-such-flag'"),
    ],
)
def test_an_agent_that_cannot_run_pauses_the_tab(project, repo, text, flags, reason):
    ids = [project.add(text), project.add("WRITE<a.txt=good>")]
    done = project.run("work", "--", *CLAUDE, *flags, status=1, timeout=NIGHT_S)
    assert reason in done.stdout + done.stderr
    assert reason in project.run("why", status=None).stdout
    ls = project.json("ls")
    assert ls["paused"]
    assert [(item["id"], item["state"]) for item in ls["items"]] == [(id, "queued") for id in ids]
    assert project.json("log") == []


def test_a_subscriptions_limit_holds_the_worker_until_it_resets(project, repo):
    reset = (int(time.time()) // 60 + 120) * 60
    with subscription.serving(reset) as model:
        subscription.log_in(project.home, model)
        project.add("QUOTA")
        project.start("work", "--", *CLAUDE)
        ls = project.until(lambda ls: [w["activity"] for w in ls["workers"]] == ["limited"], timeout=NIGHT_S)
    assert ls["workers"][0]["until"].startswith(time.strftime("%Y-%m-%dT%H:%M", time.gmtime(reset + 60)))


def test_background_work_is_part_of_the_turn(project, repo):
    """Claude Code starts a turn of its own when a subagent or a command ends, but a server never ends."""
    ids = [
        project.add("SUBAGENT THEN WRITE<subagent.txt=good>"),
        project.add("BGJOB THEN WRITE<command.txt=good>"),
        project.add("WRITE<server.txt=good> SERVER"),
    ]
    project.run("work", "-j", "3", "--", *CLAUDE, timeout=NIGHT_S)
    review = {entry["id"]: entry["files"] for entry in project.json("review")}
    assert [review[id] for id in ids] == [["subagent.txt"], ["command.txt"], ["server.txt"]]
    assert "tabq stopped a background command: Serve" in project.run("tail", ids[2]).stdout


def test_a_reply_that_streams_outlasts_idle_timeout(project, repo):
    project.run("set", "idle_timeout", "5s")
    id = project.add("SLOW12 SAY<All done.>")
    project.run("work", "--", *CLAUDE, timeout=NIGHT_S)
    assert "All done." in project.run("tail", id).stdout


def test_a_cancelled_turn_keeps_its_cost(project, repo):
    id = project.add(f"WRITE<a.txt=good> RUN<{DENIED}>")
    work = project.start("work", "--", *CLAUDE)
    ls = project.until(lambda ls: [w["activity"] for w in ls["workers"]] == ["asking"], timeout=NIGHT_S)
    assert DENIED in ls["workers"][0]["note"]
    project.run("cancel", id)
    assert work.wait(NIGHT_S) == 1
    (entry,) = project.json("review")
    assert (entry["outcome"], entry["files"]) == ("interrupted", ["a.txt"])
    assert entry["usage"]["cost_usd"] > 0
