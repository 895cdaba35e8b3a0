// tabq up: restarts agents, as after a reboot. The broker runs it too, for the setting autostart.
#include "tools/attach/run_record.hpp"
#include "tools/cli/command_line/verb.hpp"
#include "tools/cli/support/changes.hpp"
#include "tools/cli_common/start_agent.hpp"
#include "tools/cli_common/workers.hpp"

namespace tabq::cli::up_verb {

using attach::RunRecord;

constexpr Option login_option{"login", "", "Start them through your login shell, as a service should"};
constexpr Option autostart_option{"autostart", "",
                                  "For the broker only: start the agent of a tab that has work waiting"};
constexpr int max_starts = 5;
constexpr Millis first_back_off{1000};

/// Returns the id of the latest item whose turn ended `ok`, or 0.
Id last_good_turn(Tab& tab) {
  const auto turns = tab.history().value();
  const auto found = std::find_if(turns.rbegin(), turns.rend(),
                                  [](const Turn& turn) { return turn.outcome == Outcome::ok; });
  return found != turns.rend() ? found->id : 0;
}

/// Returns true if the agent may be started now. If items wait, the start is recorded first, so that even one
/// that crashes the machine counts. Otherwise returns false, after sleeping through some of the back-off, or
/// after pausing the tab for too many starts.
bool reserve_start(Tab& tab, const Status& status) {
  if (status.items == status.parked) return true;
  RunRecord runs(tab);
  auto starts = runs.starts();
  if (const Id good = last_good_turn(tab); good != starts.last_good) starts = {.last_good = good};
  if (starts.count >= max_starts) {
    const auto problem = fmt::format("it ended {} times in a row without a good turn; see {}", max_starts,
                                     hint("tail", tab.name()));
    tab.pause(fmt::format("{}{}.", no_restart_notice, problem)).value();
    runs.set_starts({});
    sync_tab(tab);
    return false;
  }
  const Millis back_off = starts.count > 0 ? first_back_off * (1 << (starts.count - 1)) : Millis(0);
  // A remaining wait longer than the back-off means that the clock was set back, so it is skipped.
  const auto left = [&] { return starts.latest + back_off - clock::utc(); };
  bool waited = false;
  for (; left() > Millis(0) && left() <= back_off; waited = true) {
    if (tab.wait_change(status.changes, clock::nap(left())).value()) return false;
  }
  if (waited) return false;
  runs.set_starts({starts.count + 1, clock::utc(), starts.last_good});
  sync_tab(tab);
  return true;
}

void start_and_resend(Tab& tab, Environment environment) {
  if (!start_agent(tab.name(), environment)) return;
  const auto status = tab.status().value();
  const bool cut_off = status.outcome == Outcome::exited || status.outcome == Outcome::unconfirmed;
  if (cut_off && tab.setting("replay").value() == "true") retry_if_unchanged(tab, status);
  sync_tab(tab);
}

/// Tries once to start the agent. The broker runs this, and decides whether to try again when it exits.
Exit autostart(const Args& args) {
  auto tab = open_tab(args);
  const auto status = tab.status().value();
  try {
    if (!has_agent(status) && reserve_start(tab, status)) start_and_resend(tab, Environment::login);
  } catch (const Failure& failure) {
    tab.pause(fmt::format("{}{}.", no_restart_notice, failure.what())).value();
    RunRecord(tab).set_starts({});
  }
  sync_tab(tab);
  return Exit::done;
}

void restart_agent(const std::string& name, Environment environment) {
  auto tab = Tab::open(name, {.create = false, .spin = Spin::never}).value();
  Config::get().apply(tab);
  for (;;) {
    const auto status = tab.status().value();
    const RunRecord runs(tab);
    if (has_agent(status) || tab.setting("replay").value() != "true" || !runs.has_command()) return;
    if (runs.killed()) return note("tab " + in_quotes(name) + " stays stopped, as tabq kill ended it");
    if (status.notice.starts_with(no_restart_notice))
      throw Failure(Code::system, fmt::format("{} Run {}.", status.notice, hint("retry", name, "--start")));
    if (reserve_start(tab, status)) break;
  }
  start_and_resend(tab, environment);
  print(printable(tab.name()) + '\n');
}

Exit run(const Args& args) {
  if (args.has(autostart_option)) return autostart(args);
  Exit exit = Exit::done;
  for (const auto& name :
       args.has(only_tab_option) ? std::vector{open_tab(args).name()} : list_tabs().value()) {
    try {
      restart_agent(name, args.has(login_option) ? Environment::login : Environment::callers);
    } catch (const Failure& failure) {
      note("tab " + in_quotes(name) + ": " + failure.what());
      exit = Exit::failed;
    }
  }
  return exit;
}

const Registration verb(
    "up", {Group::agents, 40}, run,
    {.summary = "Restart the agent of every tab whose setting replay is true",
     .options = {only_tab_option, login_option, autostart_option},
     .details =
         "Prints the names of the tabs that it started. An item that was cut off is sent again, so the\n"
         "agent may get it twice. An agent that tabq kill ended is not restarted. One that keeps\n"
         "crashing is restarted after a longer wait each time, and after five starts its tab is\n"
         "paused.",
     .examples = {"tabq set replay true", "tabq up"}});

}  // namespace tabq::cli::up_verb
