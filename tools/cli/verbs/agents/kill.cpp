// tabq kill: ends the agent's process tree.
#include "tools/attach/client.hpp"
#include "tools/attach/run_record.hpp"
#include "tools/cli/command_line/verb.hpp"

namespace tabq::cli::kill_verb {

void run(const Args& args) {
  auto tab = open_tab(args);
  if (!attach::kill_agent(tab)) note("no agent was running in tab " + in_quotes(tab.name()));
  sync_tab(tab);
}

const Registration verb(
    "kill", {Group::agents, 30}, run,
    {.summary = "End the agent and every process that it started",
     .synonyms = {"stop", "quit"},
     .options = {tab_option},
     .details = "The processes get SIGTERM and SIGHUP, and SIGKILL after 3 seconds. An item that was in a\n"
                "turn stops as exited. Afterwards tabq up does not restart the agent, and the setting\n"
                "autostart does so only for a new item.",
     .examples = {"tabq kill -t review"}});

}  // namespace tabq::cli::kill_verb
