"""The verbs. Each notes what was asked for if the tab accepts it, and says when the tab may refuse."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from datetime import timedelta
from random import Random

import tabq

from model.world import Order, World, promise, step

SETTINGS = {
    "countdown": ["5s", "default", "default"],
    "spacing": ["2s", "default", "default"],
    "prefix": ["Be brief.", "default"],
    "fallback": ["go on", "default"],
    "fallback_limit": ["1", "2", "default"],
    "hold_on_question": ["true", "default"],
    "max_turns": ["1", "2", "3", "default"],
    "on_limit": ["stop", "wait", "default"],
}


@contextlib.contextmanager
def refusable(w: World, may: object, *others: type[Exception]) -> Iterator[None]:
    """The rest of the block is left out at a refusal, so the audit then finds any change that was made."""
    try:
        yield
    except (tabq.Conflict, *others) as error:
        promise(may, f"it refused: {error}")
        w.say(f"  refused: {error}")


def pick(w: World, rng: Random) -> tabq.Item | None:
    """Any item, but more often the first."""
    items = list(w.items.values())
    return rng.choice(items[:1] + items) if items else None


def leads(item: tabq.Item) -> bool:
    return item.state in ("active", "stopped")


def new_item(w: World, rng: Random) -> tuple[tabq.NewItem, Order]:
    order = Order(w.new_text(), parked=rng.random() < 0.1)
    tags = {}
    if rng.random() < 0.15:
        order.due = w.now() + timedelta(seconds=rng.choice([5, 600]))
    if rng.random() < 0.1:
        order.key = rng.choice(["nudge", "poke"])
    if rng.random() < 0.15:
        tags["if"] = rng.choice(["test -s a", "test -s b"])
        order.conditions.add(tags["if"])
    if rng.random() < 0.35:
        order.repairs = rng.randrange(3)
        tags.update(check=rng.choice(["make", "make", "make test"]), repair=str(order.repairs))
        order.checks.add(tags["check"])
    while rng.random() < (0.4 if order.after else 0.15) and (other := pick(w, rng)):
        order.after.add(other.id)
        tags["after"] = "\n".join(map(str, sorted(order.after)))
    order.flags = {flag for flag in ("fresh", "as_file", "raw") if rng.random() < 0.1}
    tags.update(dict.fromkeys(order.flags, ""))
    tags.update({tag: "mine" for tag in ("label", "meta.owner") if rng.random() < 0.05})
    return tabq.NewItem(order.text, rng.random() < 0.15, order.parked, order.key, order.due, tags), order


def note_added(w: World, id: int, item: tabq.NewItem, order: Order) -> None:
    holder = next((other for other, each in w.orders.items() if order.key and each.key == order.key), None)
    promise(id == holder if holder else id not in w.orders and id not in w.ended, f"add gave the id {id}")
    if not holder:
        w.orders[id] = order
        w.place(id, 0) if item.front else w.line.append(id)


@step(12, always=True)
def add(w: World, rng: Random) -> None:
    if len(w.items) < 8:
        item, order = new_item(w, rng)
        [id] = w.tab.push_all([item])
        w.say(f"add {item} -> {id}")
        note_added(w, id, item, order)


@step(0.7)
def add_canned(w: World, rng: Random) -> None:
    text = w.new_text()
    w.tab.set("canned.1", text)
    id = w.tab.push_canned(1)
    w.say(f"canned -> {id}")
    w.orders[id] = Order(text, hurried=True)
    w.place(id, 0)


@step(2)
def edit(w: World, rng: Random) -> None:
    if item := pick(w, rng):
        order, text = w.orders[item.id], w.new_text()
        w.say(f"edit {item.id}")
        with refusable(w, item.state == "active" or "compact" in order.flags, tabq.Invalid):
            w.tab.edit(item.id, text, rng.choice([None, item.revision]))
            promise(item.state != "active" and "compact" not in order.flags, "the new text will not be sent")
            order.text = text
            order.start_afresh()


@step(2)
def move(w: World, rng: Random) -> None:
    if item := pick(w, rng):
        ahead = len(w.items) - len(w.line)
        position = rng.randint(ahead + 1, len(w.items) + 1)
        w.say(f"mv {item.id} {position}")
        with refusable(w, leads(item)):
            w.tab.move(item.id, position)
            w.place(item.id, position - ahead - 1)


@step(1)
def reschedule(w: World, rng: Random) -> None:
    if item := pick(w, rng):
        due = rng.choice([None, w.now() + timedelta(seconds=30)])
        w.say(f"reschedule {item.id} {due}")
        with refusable(w, leads(item)):
            w.tab.reschedule(item.id, due)
            w.orders[item.id].due = due


def note_removal(w: World, ids: list[int]) -> None:
    for id in ids:
        promise(w.items[id].state != "active", f"the active item {id} was removed")
        w.orders[id].parked |= w.items[id].state == "stopped"
        w.orders[id].passes_pause = False
        w.orders[id].start_afresh()
    if ids:
        w.removals = [*w.removals[-31:], ({id: w.orders.pop(id) for id in ids}, list(w.line), w.moves)]


def note_undo(w: World, removal: int) -> None:
    orders, line, moves = w.removals.pop(removal)
    for order in orders.values():
        if order.key and any(other.key == order.key for other in w.orders.values()):
            order.key, order.parked = None, True
    w.orders.update(orders)
    if moves == w.moves:
        w.line = line


@step(1.5)
def remove(w: World, rng: Random) -> None:
    ids = rng.sample(list(w.items), min(len(w.items), rng.randint(1, 2)))
    w.say(f"rm {ids}")
    with refusable(w, any(w.items[id].state == "active" for id in ids)):
        promise(w.tab.remove(ids) == len(ids), "rm miscounts")
        note_removal(w, ids)


@step(0.4)
def clear(w: World, rng: Random) -> None:
    w.say("clear")
    promise(w.tab.clear() == len(w.line), "clear miscounts")
    note_removal(w, w.line)


@step(0.3)
def replace(w: World, rng: Random) -> None:
    item, order = new_item(w, rng)
    [id] = w.tab.replace([item], w.status.revision)
    w.say(f"replace by {item} -> {id}")
    note_removal(w, w.line)
    note_added(w, id, item, order)


@step(2)
def undo(w: World, rng: Random) -> None:
    w.say("undo")
    with refusable(w, not w.removals, tabq.NotFound):
        count = w.tab.undo()
        promise(w.removals and count == len(w.removals[-1][0]), "undo miscounts")
        note_undo(w, -1)


@step(3)
def merge(w: World, rng: Random) -> None:
    if len(w.items) < 2:
        return
    ids = rng.sample(list(w.items), min(len(w.items), rng.choice([2, 2, 3])))
    first, *rest = parts = [w.orders[id] for id in ids]
    w.say(f"merge {ids}")
    has_terms = any(part.conditions or part.checks or part.after or part.flags for part in parts)
    with refusable(w, has_terms or any(leads(w.items[id]) for id in ids), tabq.Invalid):
        w.tab.merge(ids)
        promise(not any("compact" in part.flags for part in parts), "a text was merged with a compact")
        promise(all(part.conditions == first.conditions for part in rest), "a text took on another's --if")
        first.repairs = min((part.repairs for part in parts if part.checks), default=0)
        for id, part in zip(ids[1:], rest):
            first.text += "\n\n" + part.text
            first.condition_held = None
            first.parked |= part.parked
            first.due = max(filter(None, [first.due, part.due]), default=None)
            first.passes_pause &= part.passes_pause
            first.checks |= part.checks
            first.after |= part.after
            first.flags |= part.flags
            first.parts |= {ids[0], id, *part.parts}
            del w.orders[id]


@step(0.5)
def pop(w: World, rng: Random) -> None:
    if item := w.tab.pop():
        w.say(f"pop -> {item.id}")
        promise(item.id in w.line and w.may_go(w.orders.pop(item.id)), f"pop took item {item.id}")


def note_action(w: World, verb: str, id: int) -> None:
    """What a verb that names no more than an item has asked for."""
    order = w.orders.get(id) or Order("")
    if verb in ("park", "unpark"):
        order.parked = verb == "park"
        order.passes_pause &= not order.parked
        order.condition_held = None if order.parked else order.condition_held
    elif verb == "now":
        order.parked, order.due, order.hurried, order.passes_pause = False, None, True, True
        w.place(id, 0)
        hold = w.tab.status().hold
        promise(hold not in ("paused", "countdown", "scheduled") or w.status.current, f"now left it {hold}")
    elif verb == "remove":
        note_removal(w, [id])
    elif verb == "retry":
        order.start_afresh()
        order.hurried = True
        w.place(id, 0)
    elif verb == "skip":
        order.skipped = True
    elif verb == "pause":
        was_paused = w.paused
        w.note_pause()
        w.pauses -= was_paused
    elif verb == "resume":
        w.paused = False
    if w.agent and verb in ("retry", "skip", "go-on"):
        w.agent.bad_turn = False
        w.agent.asked &= verb != "go-on"


@step(5)
def steer_item(w: World, rng: Random) -> None:
    if item := pick(w, rng):
        verb = rng.choice(["park", "unpark", "unpark", "now", "now"])
        w.say(f"{verb} {item.id}")
        waits = "after" in item.attributes and "after_met" not in item.attributes
        with refusable(w, leads(item) or (verb == "now" and waits)):
            getattr(w.tab, verb)(item.id)
            note_action(w, verb, item.id)


@step(5, always=True)
def retry_or_skip(w: World, rng: Random) -> None:
    verb = rng.choice(["retry", "retry", "skip"])
    w.say(verb)
    with refusable(w, not w.status.outcome, tabq.NotFound):
        id = getattr(w.tab, verb)()
        promise(w.items[id].state == "stopped", f"{verb} acted on an item that was not stopped")
        note_action(w, verb, id)


@step(1.5)
def pause(w: World, rng: Random) -> None:
    w.say("pause")
    w.tab.pause()
    note_action(w, "pause", 0)


@step(4, always=True)
def resume(w: World, rng: Random) -> None:
    w.say("resume")
    w.tab.resume()
    note_action(w, "resume", 0)
    note_action(w, "go-on", 0)


def subject(w: World, action: tabq.Action) -> object:
    """What a person takes the action to be about."""
    if action.verb == "undo":
        return w.removals[-1][0]
    if action.verb == "resume":
        return w.paused, w.pauses
    item = w.items.get(action.item or 0)
    return item and (item.text, item.state, item.outcome, w.orders[item.id].stops)


def perform(w: World, action: tabq.Action, seen: object) -> None:
    w.say(f"act {action}")
    w.tab.act(action)
    if action.verb == "undo":
        kept = [index for index, removal in enumerate(w.removals) if removal[0] is seen]
        promise(kept, "undo brought back another removal than the one that was shown")
        note_undo(w, kept[0])
        return
    promise(subject(w, action) == seen, f"{action.verb} acted on something else than what was shown")
    note_action(w, action.verb, action.item or 0)


def offered(w: World) -> list[tabq.Action]:
    return [action for action in w.status.actions if action.verb not in ("start", "attach")]


@step(4)
def act_at_once(w: World, rng: Random) -> None:
    """Every action on offer works. A second click may follow at any time."""
    action = rng.choice(offered(w)[:1] + offered(w))
    w.shown = [*w.shown[-2:], (action, subject(w, action))]
    with refusable(w, False):
        perform(w, *w.shown[-1])


@step(3)
def see_an_action(w: World, rng: Random) -> None:
    actions = offered(w)
    if item := pick(w, rng):
        verb = rng.choice(["now", "park", "unpark", "remove"])
        actions.append(tabq.Action(verb, w.name, item.id, item.revision))
    action = rng.choice(actions)
    w.say(f"see {action}")
    w.shown = [*w.shown[-2:], (action, subject(w, action))]


@step(4)
def act_late(w: World, rng: Random) -> None:
    if w.shown:
        with refusable(w, True):
            perform(w, *rng.choice(w.shown))


@step(1.5)
def open_or_close_an_editor(w: World, rng: Random) -> None:
    w.editing = rng.random() < 0.2
    w.say(f"editing {w.editing}")
    w.tab.editing(w.editing)


def set_own(w: World, name: str, value: str) -> None:
    w.say(f"set {name} {value}")
    w.tab.set(name, value)
    w.own[name] = value
    if value == "default":
        del w.own[name]
    if name == "max_turns":
        w.turns = 0


@step(3)
def change_a_setting(w: World, rng: Random) -> None:
    name = rng.choice(list(SETTINGS))
    set_own(w, name, rng.choice(SETTINGS[name]))


@step(2)
def change_a_setting_that_is_in_play(w: World, rng: Random) -> None:
    if w.status.outcome == "limit":
        set_own(w, "on_limit", "stop" if w.setting("on_limit") == "wait" else "wait")
    elif w.status.ends_at and w.status.hold in SETTINGS:
        set_own(w, w.status.hold, "default")


@step(0.7)
def apply_a_config_file(w: World, rng: Random) -> None:
    before = w.setting("max_turns")
    w.configured = rng.choice([{}, {"max_turns": "2"}, {"max_turns": "3", "prefix": "From the file."}])
    w.say(f"config {w.configured}")
    w.tab.set_defaults(w.configured)
    if w.setting("max_turns") != before:
        w.turns = 0


@step(0.5)
def set_stop_at(w: World, rng: Random) -> None:
    w.stop_at = w.now() + timedelta(seconds=rng.choice([5, 300]))
    w.say(f"set stop_at {w.stop_at}")
    w.tab.set("stop_at", w.stop_at.isoformat())


@step(0.8)
def add_or_end_a_repeat(w: World, rng: Random) -> None:
    if w.repeats and rng.random() < 0.6:
        id = rng.choice(list(w.repeats))
        w.say(f"every rm {id}")
        w.tab.remove_repeat(id)
        del w.repeats[id]
    else:
        compact, period_s = rng.random() < 0.5, rng.choice([20, 300])
        text = "/compact" if compact else w.new_text()
        id = w.tab.add_repeat(period_s, "" if compact else text, compact=compact)
        w.say(f"every {period_s}s {text} -> {id}")
        w.repeats[id] = text, period_s * 1000, w.clock.utc_ms + period_s * 1000


@step(6)
def wait_out_the_hold(w: World, rng: Random) -> None:
    if w.status.ends_at:
        w.say(f"waits until {w.status.ends_at}")
        w.clock.advance((w.status.ends_at - w.now()).total_seconds())


@step(12, always=True)
def let_time_pass(w: World, rng: Random) -> None:
    seconds = rng.choice([0.1, 1, 1, 1, 3, 6, 6, 70, 700])
    w.say(f"{seconds} s pass")
    w.clock.advance(seconds)
