"""A status's severity and actions, and what next() gives to an owner other than the runner."""

from datetime import datetime, timedelta, timezone

import pytest
import tabq


def own(tab, **options):
    tab.own(defaults={"settle": 0}, **options)
    tab.report("idle")


def turn(tab, ending, detail=""):
    """Takes the next step, and returns its text."""
    step = tab.next()
    assert step.item, step.hold
    tab.report("working")
    tab.report(ending, detail)
    return step.text


def verbs(tab):
    return [action.verb for action in tab.status().actions]


def action(tab, verb):
    return next(each for each in tab.status().actions if each.verb == verb)


def lift_limit(tab):
    assert tab.follow_up(tab.status().current, datetime.now(timezone.utc) - timedelta(seconds=1))


def test_severity_times_and_actions_follow_the_hold(tab):
    def shown():
        status = tab.status()
        return status.hold, status.severity, verbs(tab)

    assert shown() == ("no-agent", "idle", ["pause"])
    own(tab)
    assert shown() == (None, "ready", ["pause"])
    due = datetime(2040, 1, 1, tzinfo=timezone.utc)
    tab.reschedule(tab.push("job"), due)
    assert (shown(), tab.status().ends_at) == (("scheduled", "waiting", ["now", "pause"]), due)
    tab.act(action(tab, "now"))
    tab.next()
    assert shown() == ("working", "busy", ["pause"])
    tab.report("error")
    tab.pause()
    assert shown() == ("stopped", "attention", ["retry", "skip", "resume"])
    assert action(tab, "skip") == tabq.Action("skip", "test", 1, tab.item(1).revision)


def test_going_on_after_a_bad_turn_leaves_the_pause_and_resuming_leaves_the_bad_turn(tab, instance):
    own(tab)
    for lift in (lambda: tab.act(action(tab, "go-on")), lambda: instance.run("resume", "--keep-pause")):
        tab.pause()
        tab.report("working")
        tab.report("error")
        tab.act(action(tab, "resume"))
        assert tab.status().hold == "bad-turn"
        tab.pause()
        lift()
        assert tab.status().hold == "paused"


def test_an_action_on_what_has_changed_since_conflicts(tab):
    tab.pause()
    resume = action(tab, "resume")
    tab.pause("A brake.")
    shown = tab.item(tab.push("old"))
    tab.edit(shown.id, "new")
    tab.remove(tab.push("gone"))
    undo = action(tab, "undo")
    tab.act(undo)
    tab.remove(tab.push("somebody else's"))
    stale = [tabq.Action(verb, item=shown.id, revision=shown.revision) for verb in ("now", "park", "remove")]
    before = tab.status().revision
    for each in [resume, undo, tabq.Action("go-on"), tabq.Action("skip", item=shown.id), *stale]:
        with pytest.raises(tabq.Conflict):
            tab.act(each)
    for each in [tabq.Action("pause", tab="other"), tabq.Action("attach"), tabq.Action("fly")]:
        with pytest.raises(tabq.Invalid):
            tab.act(each)
    assert tab.status().revision == before


def test_an_undo_can_name_an_earlier_removal_and_takes_back_a_replace(tab):
    tab.push_batch(["a", "b", "c"])
    tab.remove(1)
    tab.replace([tabq.NewItem("d")])
    assert tab.act(tabq.Action("undo", item=1)) == 1
    assert tab.undo() == 2
    assert [item.text for item in tab.items()] == ["a", "b", "c", "d"]


def test_a_canned_prompt_goes_first_and_past_the_countdown_but_not_past_a_pause(tab):
    own(tab)
    tab.set("canned.2", "run the tests")
    tab.set("countdown", "1h")
    tab.push("queued")
    tab.push_canned(2)
    assert turn(tab, "done") == "run the tests"
    tab.pause()
    tab.push_canned(2)
    assert (tab.next().hold, [item.text for item in tab.items()]) == ("paused", ["run the tests", "queued"])
    with pytest.raises(tabq.NotFound):
        tab.push_canned(3)


@pytest.mark.parametrize(("tag", "runs"), [("if", "runs_conditions"), ("check", "runs_checks")])
def test_an_item_with_a_command_is_held_for_an_owner_that_runs_none(tab, tag, runs):
    tab.push("job", attributes={tag: "false"})
    own(tab)
    assert tab.next().item is None
    status = tab.status()
    assert (status.hold, status.needs_person, verbs(tab)[:2]) == ("needs-runner", True, ["park", "remove"])
    assert f"--{tag}" in status.reason
    tab.disown()
    own(tab, **{runs: True})
    assert tab.next().text == "job"


def test_no_prompt_is_merged_or_edited_into_a_compact(tab):
    compact = tab.push("/compact", attributes={"compact": ""})
    prompt = tab.push("a prompt")
    for change in (
        lambda: tab.merge([compact, prompt]),
        lambda: tab.merge([prompt, compact]),
        lambda: tab.edit(compact, "a prompt"),
    ):
        with pytest.raises(tabq.Invalid, match="compact"):
            change()


def test_continuing_after_a_limit_ends(tab):
    tab.set("on_limit", "wait")
    tab.push("job")
    own(tab)
    sent = [turn(tab, "limit")]
    while tab.status().follow_up_at and len(sent) < 100:
        lift_limit(tab)
        sent.append(turn(tab, "limit"))
    assert sent == ["job"] + ["continue"] * 20
    assert "continue 20 times" in tab.status().reason


@pytest.mark.parametrize(
    ("tag", "sent"), [("fresh", ["/clear", "/clear", "job"]), ("compact", ["/compact"] * 2)]
)
def test_a_command_that_meets_a_limit_is_sent_again_and_no_other_turn_stands_in_for_it(tab, tag, sent):
    tab.push("job", attributes={tag: ""})
    own(tab, clear_command="/clear", compact_command="/compact")
    texts = [turn(tab, "limit")]
    tab.report("working")
    tab.report("done")
    lift_limit(tab)
    while tab.items():
        texts.append(turn(tab, "done"))
    assert texts == sent


def test_a_shell_gets_no_continue(tab):
    tab.set("on_limit", "wait")
    tab.push("job")
    own(tab, shell=True)
    turn(tab, "limit")
    assert (tab.status().follow_up_at, tab.status().needs_person) == (None, True)


def test_a_note_on_an_item_does_not_make_an_edit_conflict(tab):
    shown = tab.item(tab.push("old"))
    tab.annotate(shown.id, "after_met", "")
    tab.edit(shown.id, "mine", shown.revision)
    tab.annotate(shown.id, "label", "x")
    with pytest.raises(tabq.Conflict):
        tab.edit(shown.id, "theirs", shown.revision)
