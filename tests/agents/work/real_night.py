"""`tabq work` through a plan with every kind of trouble, and nobody present."""

from agents.work.driven import only
from agents.work.night import Task, conflicts, troubles, work_through


def test_twelve_tasks_are_done_by_morning(project, checkout, driven, model_prompts):
    tasks = conflicts(driven) + troubles(driven)
    assert len(tasks) == 12
    project.run("set", "max_failures", len(tasks))
    work_through(project, checkout, driven, tasks, model_prompts)


@only("claude-claude")
def test_forty_tasks_are_done_by_morning(project, checkout, driven, model_prompts):
    """Plain tasks stand between the troubles, which would otherwise reach max_failures."""
    plain = (Task(f"WRITE<plain{n}.txt={n}>", files={f"plain{n}.txt": str(n)}) for n in range(26))
    more_troubles = [
        Task("WRITE<down.txt=broken> THEN ERR500", "error", {"down.txt": "broken"}, "500"),
        Task("DROP THEN WRITE<after-drop.txt=good>", files={"after-drop.txt": "good"}),
    ]
    tasks = conflicts(driven)
    for trouble in troubles(driven) + more_troubles:
        tasks += [next(plain), next(plain), trouble]
    tasks += plain
    assert len(tasks) == 40
    work_through(project, checkout, driven, tasks, model_prompts)
