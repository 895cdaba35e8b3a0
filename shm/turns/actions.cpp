#include "actions.hpp"

#include <boost/algorithm/string/predicate.hpp>

#include "base/text/fail.hpp"
#include "control.hpp"
#include "dependency.hpp"
#include "settings.hpp"
#include "shm/queue/edit.hpp"
#include "shm/queue/removal.hpp"
#include "steps.hpp"

namespace tabq::queue {
namespace {

void add_hold_actions(const Txn& t, const Status& status, std::vector<Action>& actions) {
  const auto on_tab = [&](Verb verb) { actions.push_back({verb, status.tab}); };
  const auto on_item = [&](Verb verb, const std::optional<Found>& item) {
    if (item) actions.push_back({verb, status.tab, item->id, item->revision});
  };
  switch (status.hold.value_or(Hold::working)) {
    case Hold::stopped:
      on_item(Verb::retry, current_in(t, State::stopped));
      return on_item(Verb::skip, current_in(t, State::stopped));
    case Hold::bad_turn:
      return on_tab(Verb::go_on);
    case Hold::question:
      on_tab(Verb::go_on);
      return on_tab(Verb::attach);
    case Hold::booting:
    case Hold::dialog:
    case Hold::picker:
    case Hold::draft:
    case Hold::unknown_screen:
      return on_tab(Verb::attach);
    case Hold::countdown:
      return on_item(Verb::now, first_eligible(t));
    case Hold::needs_runner:
      on_item(Verb::park, first_eligible(t));
      return on_item(Verb::remove, first_eligible(t));
    case Hold::scheduled:
      on_item(Verb::unpark, parked_blocker(t));
      return first_failed_dependent(t) ? on_item(Verb::remove, first_failed_dependent(t))
                                       : on_item(Verb::now, next_due(t));
    default:
      return;
  }
}

/// Returns the item that the action names. Throws Code::conflict if it has changed since it was shown.
Id shown_item(const Txn& t, const Action& action) {
  const bool on_stopped = action.verb == Verb::retry || action.verb == Verb::skip;
  const auto stopped = current_in(t, State::stopped);
  if (on_stopped && action.item != 0 && (!stopped || stopped->id != action.item)) {
    fail(Code::conflict, "item {} of tab \"{}\" is not stopped{}", action.item, t.tab(),
         stopped ? fmt::format("; item {} is", stopped->id) : "");
  }
  if (!on_stopped && action.item == 0) fail(Code::invalid, "the action {} needs an item", name(action.verb));
  const auto item = on_stopped ? std::optional(stopped_item(t)) : find(t, action.item);
  if (!item) fail(Code::conflict, "item {} has left tab \"{}\"", action.item, t.tab());
  if (action.revision != 0)
    check_unchanged(t, fmt::format("item {}", item->id), item->revision, action.revision);
  return item->id;
}

}  // namespace

std::vector<Action> actions_for(const Txn& t, const Status& status) {
  std::vector<Action> actions;
  add_hold_actions(t, status, actions);
  if (status.owner_pid == 0 && tab_attribute(t, last_command_tag))
    actions.push_back({Verb::start, status.tab});
  actions.push_back(status.paused ? Action{Verb::resume, status.tab, 0, t.q.pause_revision}
                                  : Action{Verb::pause, status.tab});
  if (const auto removal = last_removal(t)) actions.push_back({Verb::undo, status.tab, 0, removal->revision});
  return actions;
}

u64 act(Txn& t, const Action& action) {
  if (!action.tab.empty() && !boost::iequals(action.tab, t.tab()))
    fail(Code::invalid, "this action is for tab \"{}\", not \"{}\"", action.tab, t.tab());
  switch (action.verb) {
    case Verb::retry:
      shown_item(t, action);
      return retry(t);
    case Verb::skip:
      shown_item(t, action);
      return skip(t);
    case Verb::now:
      make_urgent(t, shown_item(t, action));
      return action.item;
    case Verb::park:
    case Verb::unpark:
      park(t, shown_item(t, action), action.verb == Verb::park);
      return action.item;
    case Verb::remove:
      remove(t, std::array{shown_item(t, action)});
      return action.item;
    case Verb::go_on:
      if (t.q.agent.bad_turn == 0 && t.q.agent.asked == 0)
        fail(Code::conflict, "no bad turn or question holds tab \"{}\"", t.tab());
      resume(t, Lift::turn);
      return 0;
    case Verb::resume:
      if (action.revision != 0) check_unchanged(t, "the pause", t.q.pause_revision, action.revision);
      resume(t, Lift::pause);
      return 0;
    case Verb::pause:
      pause(t);
      return 0;
    case Verb::undo:
      return undo(t, action.revision, action.item);
    default:
      fail(Code::invalid, "the action {} is the front end's own, and not the queue's", name(action.verb));
  }
}

}  // namespace tabq::queue
