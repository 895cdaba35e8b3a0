"""An owner with its agent, and the user at that agent's keyboard."""

from __future__ import annotations

from random import Random

import tabq

from model import promises
from model.world import Agent, Order, World, promise, step

OUTCOMES = {"done": "ok", "idle": "interrupted", "error": "error", "limit": "limit"}


def own(w: World, runs_commands: bool = True, shell: bool = False) -> None:
    w.say(f"own: runs_commands {runs_commands}, shell {shell}")
    w.agent = Agent(tabq.open(w.name, spin="never"), runs_commands, shell)
    commands = {} if shell else {"clear_command": "/clear", "compact_command": "/compact"}
    w.agent.tab.own(runs_checks=runs_commands, runs_conditions=runs_commands, shell=shell, **commands)


def boot(w: World, agent: Agent) -> None:
    w.say("the agent is ready")
    agent.tab.report("idle")
    agent.booted = True
    agent.rested_ms = w.clock.monotonic_ms


@step(12, always=True)
def start_the_agent(w: World, rng: Random) -> None:
    if not w.agent:
        own(w, runs_commands=rng.random() < 0.8, shell=rng.random() < 0.15)
    elif not w.agent.booted:
        boot(w, w.agent)


def meet_dependencies(w: World, agent: Agent) -> None:
    """As the runner does."""
    for waiting in agent.tab.dependents():
        unmet = [id for id in map(int, waiting.after.split("\n")) if w.ended.get(id) != "ok"]
        queued = {id for each, order in w.orders.items() for id in (each, *order.parts)}
        if not unmet:
            agent.tab.annotate(waiting.id, "after_met", "")
        agent.tab.annotate(waiting.id, "after_failed", None if queued.issuperset(unmet) else "gone")


def expect_stop(w: World, id: int, outcome: str) -> None:
    w.orders[id].stops += 1
    found = {item.id: item.outcome for item in w.tab.items()}.get(id, "logged")
    promise(found == outcome, f"item {id} should have stopped as {outcome}, and is {found}")


def deliver(w: World, agent: Agent, mishap: str = "") -> bool:
    """Takes the next item, if the tab gives one, and types it unless there is a mishap."""
    meet_dependencies(w, agent)
    given = agent.tab.next(stepwise=True)
    if not given.item:
        # An item that this agent cannot take stops at once, as its turn comes.
        if given.hold == "stopped" and not w.status.current:
            w.orders[given.candidate or 0].stops += 1
            w.fallbacks = 0
            return True
        idle = not given.hold and [id for id in w.line if w.may_go(w.orders[id])]
        promise(not idle, f"nothing holds the tab, and {idle} are not sent")
        return False
    id = given.item.id
    w.say(f"next -> {given.step} of {id} {mishap}")
    new_fallback = id not in w.orders
    if new_fallback:
        promise(all(order.parked for order in w.orders.values()), "the fallback passed an item")
        promise(w.fallbacks < int(w.setting("fallback_limit")), "the fallback is past its limit")
        w.orders[id] = Order(w.setting("fallback"), flags={"fallback"})
    order = w.orders[id]
    promises.check_moment(w, agent, order, given.begins)
    if id != w.status.current:
        promises.check_choice(w, agent, id)
        w.fallbacks = w.fallbacks + 1 if "fallback" in order.flags else 0
    if mishap == "a key comes first":
        agent.tab.release(id)
        w.fallbacks -= "fallback" in order.flags and id != w.status.current
        if "fallback" in order.flags and id not in [item.id for item in w.tab.items()]:
            promise(new_fallback or order.text == w.setting("fallback"), f"item {id} is lost")
            del w.orders[id]
    elif passes_condition(w, agent, given, mishap):
        promises.check_text(w, agent, id, given.step, given.text)
        enter(w, agent, given, mishap)
    return True


def passes_condition(w: World, agent: Agent, given: tabq.Next, mishap: str) -> bool:
    assert given.item
    id, order = given.item.id, w.orders[given.item.id]
    if not given.begins or "if" not in given.item.attributes:
        return True
    promise(order.conditions == {given.item.attributes["if"]}, f"item {id} has another --if")
    order.condition_held = {"it is not needed": False, "a command fails": None}.get(mishap, True)
    if order.condition_held is False:
        agent.tab.settle(id, "dropped")
    elif order.condition_held is None:
        agent.tab.settle(id, "error")
        expect_stop(w, id, "error")
    return bool(order.condition_held)


def enter(w: World, agent: Agent, given: tabq.Next, mishap: str) -> None:
    assert given.item
    id, order = given.item.id, w.orders[given.item.id]
    agent.entered_ms = w.clock.monotonic_ms
    agent.cleared = False
    if given.step != "clear" and "compact" not in order.flags:
        agent.tab.sent(id)
        agent.doing, agent.item = "sent", id
        order.typed, order.finished, order.check_passed = True, False, False
        order.repairs_used += given.step == "repair"
        return
    agent.tab.sent(id, "command")
    if outcome := {"a command fails": "error", "a command meets a limit": "limit"}.get(mishap):
        agent.tab.report(outcome)
        agent.tab.report("idle")
        expect_stop(w, id, outcome)
        return
    agent.tab.settle(id, "ok")
    agent.cleared = given.step == "clear"
    order.finished = not agent.cleared


@step(40, always=True)
def take_the_next_item(w: World, rng: Random) -> None:
    mishaps = ["a key comes first", "it is not needed", "a command fails", "a command meets a limit"]
    if w.agent:
        deliver(w, w.agent, rng.choice(mishaps + [""] * 6))


def start_turn(w: World, agent: Agent, doing: str) -> None:
    w.say(f"a turn starts: {doing}")
    agent.tab.report("working")
    if agent.dialog:
        agent.key_ms = w.clock.monotonic_ms
    agent.doing, agent.asked, agent.cleared, agent.dialog = doing, False, False, False


def count_turn(w: World) -> None:
    w.turns += w.setting("max_turns") != "off"


def end_turn(w: World, agent: Agent, signal: str, words: str = "") -> None:
    w.say(f"the turn ends: {signal} {words}")
    agent.tab.report(signal, words)
    if agent.dialog:
        agent.key_ms = w.clock.monotonic_ms
    doing, agent.doing, agent.dialog = agent.doing, None, False
    agent.asked = signal == "done" and words.endswith("?")
    agent.rested_ms = w.clock.monotonic_ms
    if doing == "user":
        waits_anyway = signal == "limit" and w.tab.status().follow_up_at
        agent.bad_turn = signal != "done" and not waits_anyway
        if signal == "done":
            w.fallbacks = 0
            if w.status.outcome in ("interrupted", "limit"):
                order = w.orders[w.status.current or 0]
                order.finished_by_user = order.typed
        return
    count_turn(w)
    if signal != "done":
        expect_stop(w, agent.item, OUTCOMES[signal])
        return
    w.orders[agent.item].finished = True
    status = w.tab.status()
    promise(status.current != agent.item or status.checking, f"item {agent.item} has not ended with its turn")


def run_check(w: World, agent: Agent, passes: bool) -> None:
    id = w.status.current or 0
    w.say(f"the check of {id} passes: {passes}")
    promise(agent.runs_commands, "the tab waits for a check that nobody will run")
    promise(w.orders[id].checks == {w.items[id].attributes.get("check")}, f"item {id} has another --check")
    w.orders[id].check_passed = passes
    agent.tab.settle(id, "ok" if passes else "check-failed", "first line\nlast line\n(exit status 1)")
    if not passes:
        expect_stop(w, id, "check-failed")


@step(50, always=True)
def let_the_agent_go_on(w: World, rng: Random) -> None:
    if not (agent := w.agent):
        return
    if agent.doing == "sent":
        start_turn(w, agent, "item")
    elif agent.doing and rng.random() < 0.1:
        w.say("a dialog opens")
        agent.tab.report("blocked")
        agent.dialog = True
    elif agent.dialog:
        start_turn(w, agent, agent.doing or "user")
    elif agent.doing:
        signal = rng.choice(["done"] * 6 + ["idle", "error", "limit", "limit"])
        end_turn(w, agent, signal, rng.choice(["Done.", "Done.", "Shall I go on?"]))
    elif w.status.checking:
        run_check(w, agent, rng.random() < 0.5)


@step(3)
def resume_unasked_after_a_limit(w: World, rng: Random) -> None:
    agent = w.agent
    if not agent or agent.doing or w.status.outcome != "limit" or not w.status.follow_up_at:
        return
    id = w.status.current or 0
    if w.orders[id].typed and w.clock.monotonic_ms - agent.key_ms >= 10_000:
        agent.item = id
        start_turn(w, agent, "item")


@step(4)
def submit_a_prompt_by_hand(w: World, rng: Random) -> None:
    """People mostly type to an agent that has stopped."""
    agent = w.agent
    if agent and agent.booted and not agent.doing and (w.status.outcome or rng.random() < 0.4):
        agent.tab.report_keys("submitted")
        agent.key_ms = w.clock.monotonic_ms
        start_turn(w, agent, "user")


def show_screen(w: World, agent: Agent, screen: str) -> None:
    w.say(f"the screen is {screen}")
    agent.tab.report_keys("typed")
    agent.tab.report_screen(screen)
    agent.screen, agent.key_ms = screen, w.clock.monotonic_ms


@step(5)
def use_the_input_box(w: World, rng: Random) -> None:
    if w.agent and w.agent.screen != "empty":
        show_screen(w, w.agent, "empty")
    elif w.agent and rng.random() < 0.3:
        show_screen(w, w.agent, rng.choice(["draft", "picker", "unknown"]))
