// tabq kill: ends the agent's process tree.
#include "tools/attach/client.hpp"
#include "tools/attach/run_record.hpp"
#include "tools/cli/command_line/verb.hpp"
#include "tools/runner/supervisor/ending.hpp"

namespace tabq::cli::kill_verb {

void run(const Args& args) {
  auto tab = open_tab(args);
  // This comes first even with workers, as it keeps autostart from starting an agent once they are gone.
  const bool had_runner = attach::kill_agent(tab);
  if (runner::end_workers(tab) == 0 && !had_runner)
    note("no agent was running in tab " + in_quotes(tab.name()));
  if (const auto status = tab.status(); status.ok() && status.value().consumers != 0) {
    note(fmt::format("consumers are not ended, and the tab has {}; {} takes a claim back",
                     status.value().consumers, hint("cancel", tab.name(), "ID")));
  }
  sync_tab(tab);
}

const Registration verb(
    "kill", {Group::agents, 30}, run,
    {.summary = "End the agent or the workers, and every process that they started",
     .synonyms = {"stop", "quit"},
     .options = {tab_option},
     .details = "The processes get SIGTERM and SIGHUP, and SIGKILL after 3 seconds. An item that was in a\n"
                "turn stops as exited. Afterwards tabq up does not restart the agent, and the setting\n"
                "autostart does so only for a new item.\n"
                "Every tabq work of the tab ends too, and sets its running items aside as interrupted. A\n"
                "worker that has not done so after 10 seconds is killed, and its item's files are kept.",
     .examples = {"tabq kill -t review"},
     .hub = OnHub::own_workers});

}  // namespace tabq::cli::kill_verb
