"""A night's plan with every kind of trouble, and what must be true of it in the morning."""

import subprocess
from dataclasses import dataclass, field

from agents.mock_replies import INPUT_TOKENS, OUTPUT_TOKENS
from agents.work.driven import ASKED, WORK_S, results

CHECK = "! grep -rn broken --include='*.txt' ."
CUT_OFF = {"claude": "output token maximum", "codex": "max_output_tokens"}  # The agents' own words.


@dataclass
class Task:
    script: str
    outcome: str = "ok"
    files: dict[str, str] = field(default_factory=dict)  # What it lands, or what is kept.
    reason: str = ""
    id: int = 0


def conflicts(driven):
    """Two pairs. The agent resolves the conflict of the first, and not that of the second."""
    # Claude Code's own tool refuses a file that has changed since it was read.
    merge = "RUN<echo both | tee shared.txt>" if driven.agent == "claude" else "WRITE<shared.txt=both>"
    return [
        Task(f"WRITE<shared.txt=left> THEN {merge}"),
        Task(f"WRITE<shared.txt=right> THEN {merge}"),
        Task("WRITE<stubborn.txt=left> THEN SAY<I cannot resolve it.>"),
        Task("WRITE<stubborn.txt=right> THEN SAY<I cannot resolve it.>"),
    ]


def troubles(driven):
    """One task for each other kind of trouble."""
    cannot_deny = (
        ("blocked", {"denied.txt": "good"}) if driven.in_terminal else ("ok", {"denied.txt": "good"})
    )
    return [
        Task("WRITE<hung.txt=broken> THEN HANG", "timeout", {"hung.txt": "broken"}, "idle_timeout"),
        Task("WRITE<mended.txt=broken> THEN WRITE<mended.txt=good>", files={"mended.txt": "good"}),
        Task(
            "WRITE<hopeless.txt=broken>", "check-failed", {"hopeless.txt": "broken"}, "hopeless.txt:1:broken"
        ),
        Task(f"WRITE<denied.txt=good> RUN<{ASKED}>", *cannot_deny),
        Task(f"RUN<{ASKED}>", "blocked", reason=ASKED),
        Task("ERR500 THEN WRITE<after-500.txt=good>", files={"after-500.txt": "good"}),
        Task("ERR429 THEN WRITE<after-429.txt=good>", files={"after-429.txt": "good"}),
        Task("CUTOFF THEN CUTOFF", "error", reason=CUT_OFF.get(driven.agent, "cut off")),
    ]


def import_plan(project, tasks):
    plan = project.home / "plan.md"
    plan.write_text("".join(f"- [ ] Task {n}: {task.script}\n" for n, task in enumerate(tasks)))
    project.run("import", plan, "--check", CHECK, "--repair", "1")
    for task, item in zip(tasks, project.json("ls")["items"]):
        task.id = item["id"]


def start_together(project, pairs):
    """Sets a `setup` in which the items of a pair wait for each other, so that they have the same base."""
    cases = "".join(f"{a.id}) other={b.id};; {b.id}) other={a.id};; " for a, b in pairs)
    wait = 'touch "$HOME/$TABQ_ITEM"; until test -e "$HOME/$other"; do sleep 0.1; done'
    project.run("set", "setup", f"case $TABQ_ITEM in {cases}*) exit 0;; esac; {wait}")


def expect_conflicts(resolved, stubborn, landed):
    """Either item of a pair may have come first. Returns the one of the first pair that did."""
    first, second = sorted(resolved, key=lambda task: landed.index(task.id))
    first.files = {"shared.txt": "left" if first is resolved[0] else "right"}
    second.files = {"shared.txt": "both"}
    for task, side in zip(stubborn, ("left", "right")):
        task.files = {"stubborn.txt": side}
    loser = stubborn[1] if stubborn[0].id in landed else stubborn[0]
    loser.outcome, loser.reason = "conflict", "stubborn.txt"
    return first


def check_results(project, repo, tasks, review):
    landed = repo.landed()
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


def check_usage(driven, review, untroubled):
    for entry in review.values():
        reported = {name: figure for name, figure in entry["usage"].items() if figure is not None}
        assert set(reported) == set(driven.reports), entry
        assert all(figure > 0 for figure in reported.values()), entry
    usage = review[untroubled.id]["usage"]  # Of two requests: for the tool, and for the last words.
    assert (usage["input_tokens"], usage["output_tokens"]) == (2 * INPUT_TOKENS, 2 * OUTPUT_TOKENS)


def check_conversations(project, driven, review):
    """Each item has a conversation of its own, under the id by which the agent has stored it."""
    conversations = {entry["conversation"] for entry in review.values()}
    assert None not in conversations and len(conversations) == len(review)
    stored = b"".join(path.read_bytes() for path in project.home.rglob("*") if path.is_file())
    assert [id for id in conversations if id.encode() not in stored] == []
    for entry in review.values():
        assert entry["model"].startswith(driven.model), entry


def work_through(project, repo, driven, tasks, model_prompts):
    """Runs the night and checks it. `tasks` begins with conflicts()."""
    repo.make_dirty()
    before = repo.fingerprint()
    import_plan(project, tasks)
    start_together(project, [tasks[:2], tasks[2:4]])
    idle = "90s" if driven.agent == "opencode" else "15s"  # OpenCode itself retries a 500 for a minute.
    for setting in (("idle_timeout", idle), ("ask_timeout", "2s"), ("limit_backoff", "2s")):
        project.run("set", *setting)

    done = project.run(*driven.work("-j", "3"), status=1, timeout=WORK_S)
    print(done.stdout, done.stderr)

    assert repo.fingerprint() == before
    untroubled = expect_conflicts(tasks[:2], tasks[2:4], repo.landed())
    review = results(project)
    check_results(project, repo, tasks, review)
    check_usage(driven, review, untroubled)
    check_conversations(project, driven, review)
    prompts = model_prompts()
    # The agent itself tries such a request again.
    retried = ("ERR", "DROP", "CUTOFF") if driven.agent == "codex" else ("ERR", "DROP")
    for task in tasks:
        assert task.script.startswith(retried) or prompts.count(review[task.id]["text"]) == 1, task
