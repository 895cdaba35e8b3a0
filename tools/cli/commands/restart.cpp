// retry, skip and up.
#include <fmt/format.h>

#include <algorithm>

#include "tools/attach/run_record.hpp"
#include "tools/cli/command.hpp"
#include "tools/cli_common/output.hpp"
#include "tools/cli_common/start_agent.hpp"
#include "tools/cli_common/tabs.hpp"

namespace tabq::cli {
namespace {

using attach::RunRecord;

constexpr Option start_option{"start", "", "First start the tab's last agent, detached, unless one runs"};
constexpr Option login_option{"login", "", "Start them through your login shell, as a service should"};
constexpr Option autostart_option{"autostart", "", "For the broker: start a tab that it found waiting"};

constexpr Option stopped_revision_option{"if-revision", "N", "Conflict if the item changed after revision N"};

constexpr int max_starts = 5;
constexpr Millis first_back_off{1000};
constexpr std::string_view gave_up = "Its agent is no longer restarted: ";

bool has_given_up(const Status& status) { return status.notice.starts_with(gave_up); }

/// Another client may have settled the item meanwhile, and a later one that has stopped is not this one.
void retry_as_seen(Tab& tab, const Status& seen) {
  const auto action = std::ranges::find(seen.actions, Verb::retry, &Action::verb);
  if (action == seen.actions.end()) return;
  auto retried = tab.act(*action);
  if (!retried.ok() && retried.error().code != Code::conflict) retried.value();
}

Action on_stopped_item(Verb verb, const Args& args) {
  const auto revision = args.number(stopped_revision_option);
  if (revision == 0U || (!args.operands.empty() && args.id() == 0)) refuse("ids and revisions count from 1");
  return {.verb = verb, .item = args.operands.empty() ? 0 : args.id(), .revision = revision.value_or(0)};
}

Exit retry(const Args& args) {
  const Action action = on_stopped_item(Verb::retry, args);
  auto tab = open_tab(args);
  const auto status = tab.status().value();
  const bool starts = args.has(start_option) && status.owner_pid == 0;
  RunRecord runs(tab);
  if (starts) (void)runs.command();
  // An item that is named comes first, so that a conflict starts nothing.
  const bool exact = !args.has(start_option) || action.item != 0 || action.revision != 0;
  if (exact) tab.act(action).value();
  if (starts) {
    start_agent(tab.name(), Environment::callers);
    runs.set_starts({});
    if (has_given_up(status)) tab.resume().value();
  }
  if (!exact) retry_as_seen(tab, status);
  if (!args.has(start_option)) note_missing_agent(tab);
  return commit(tab);
}

Exit skip(const Args& args) {
  const Action action = on_stopped_item(Verb::skip, args);
  auto tab = open_tab(args);
  tab.act(action).value();
  return commit(tab);
}

Id last_good_turn(Tab& tab) {
  const auto turns = tab.history().value();
  const auto found = std::find_if(turns.rbegin(), turns.rend(),
                                  [](const Turn& turn) { return turn.outcome == Outcome::ok; });
  return found != turns.rend() ? found->id : 0;
}

/// Counts a start that may go now, or else waits out the back-off, or part of it, and returns false.
/// A start counts before it happens, so one that takes the machine down counts too.
bool take_start(Tab& tab, const Status& status) {
  if (status.items == status.parked) return true;
  RunRecord runs(tab);
  auto starts = runs.starts();
  if (const Id good = last_good_turn(tab); good != starts.last_good) starts = {.last_good = good};
  if (starts.count >= max_starts) {
    const auto problem = fmt::format("it ended {} times in a row without a good turn; see {}", max_starts,
                                     hint("tail", tab.name()));
    tab.pause(fmt::format("{}{}.", gave_up, problem)).value();
    runs.set_starts({});
    commit(tab);
    return false;
  }
  const Millis back_off = starts.count > 0 ? first_back_off * (1 << (starts.count - 1)) : Millis(0);
  // A wait that is longer than the back-off means that the clock was set back.
  const auto left = [&] { return starts.latest + back_off - clock::utc(); };
  bool waited = false;
  for (; left() > Millis(0) && left() <= back_off; waited = true) {
    if (tab.wait_change(status.changes, clock::nap(left())).value()) return false;
  }
  if (waited) return false;
  runs.set_starts({starts.count + 1, clock::utc(), starts.last_good});
  commit(tab);
  return true;
}

void start_and_replay(Tab& tab, Environment environment) {
  if (!start_agent(tab.name(), environment)) return;
  const auto status = tab.status().value();
  const bool cut_off = status.outcome == Outcome::exited || status.outcome == Outcome::unconfirmed;
  if (cut_off && tab.setting("replay").value() == "true") retry_as_seen(tab, status);
  commit(tab);
}

/// The broker decides whether the tab wants an agent, and decides again whenever this has ended.
Exit autostart(const Args& args) {
  auto tab = open_tab(args);
  const auto status = tab.status().value();
  try {
    if (status.owner_pid == 0 && take_start(tab, status)) start_and_replay(tab, Environment::login);
  } catch (const Failure& failure) {
    tab.pause(fmt::format("{}{}.", gave_up, failure.what())).value();
    RunRecord(tab).set_starts({});
  }
  return commit(tab);
}

void bring_up(const std::string& name, Environment environment) {
  auto tab = Tab::open(name, {.create = false, .spin = Spin::never}).value();
  apply_config(tab);
  for (;;) {
    const auto status = tab.status().value();
    const RunRecord runs(tab);
    if (status.owner_pid != 0 || tab.setting("replay").value() != "true" || !runs.has_command()) return;
    if (runs.killed()) return note("tab " + in_quotes(name) + " stays stopped, as tabq kill ended it");
    if (has_given_up(status))
      throw Failure(Code::system, fmt::format("{} Run {}.", status.notice, hint("retry", name, "--start")));
    if (take_start(tab, status)) break;
  }
  start_and_replay(tab, environment);
  print(printable(tab.name()) + '\n');
}

Exit up(const Args& args) {
  if (args.has(autostart_option)) return autostart(args);
  Exit exit = Exit::done;
  for (const auto& name : args.has(only_option) ? std::vector{open_tab(args).name()} : list_tabs().value()) {
    try {
      bring_up(name, args.has(login_option) ? Environment::login : Environment::callers);
    } catch (const Failure& failure) {
      note("tab " + in_quotes(name) + ": " + failure.what());
      exit = Exit::failed;
    }
  }
  return exit;
}

}  // namespace

Commands restart_commands() {
  return {
      {.name = "retry",
       .summary = "Send the stopped item again",
       .operands = {"[ID]", 0, 1},
       .options = {tab_option, start_option, stopped_revision_option},
       .details = "With an ID, it conflicts unless that is the item that is stopped.",
       .examples = {"tabq retry", "tabq retry 3", "tabq retry --start"},
       .run = retry},
      {.name = "skip",
       .summary = "Log the stopped item and go on",
       .operands = {"[ID]", 0, 1},
       .options = {tab_option, stopped_revision_option},
       .details = "With an ID, it conflicts unless that is the item that is stopped.",
       .examples = {"tabq skip", "tabq skip 3 --if-revision 17"},
       .run = skip},
      {.name = "up",
       .summary = "Restart the agents of all tabs that have replay set",
       .options = {only_option, login_option, autostart_option},
       .details =
           "An item that was cut off is sent again, so the agent may get it twice. A tab that tabq kill\n"
           "ended is left alone. An agent that keeps crashing waits longer each time, and after five\n"
           "starts its tab is paused. It prints the names of the tabs that it started.",
       .examples = {"tabq set replay true", "tabq up"},
       .run = up},
  };
}

}  // namespace tabq::cli
