// tabq attach: connects this terminal to a running agent's PTY.
#include <unistd.h>

#include "base/os/process_tree.hpp"
#include "tools/cli/command_line/verb.hpp"
#include "tools/cli/support/runner_calls.hpp"
#include "tools/term/terminal.hpp"

namespace tabq::cli::attach_verb {

using attach::Role;

constexpr Option read_only_option{"read-only", "", "Only watch: send no keys, and do not resize the agent",
                                  'r'};

Exit run(const Args& args) {
  if (!term::Terminal::present()) refuse("attach needs a terminal; tabq tail -f prints the output as text");
  auto tab = open_tab(args);
  refuse_workers(tab);
  const pid_t owner = tab.status().value().owner_pid;
  if (owner != 0 && std::ranges::count(descendants(owner), getpid()) > 0) {
    refuse("this terminal is already inside tab " + in_quotes(tab.name()) + "; name another with -t");
  }
  const std::string detach_key = tab.setting("detach_key").value();
  auto connection = connect_or_fail(
      tab, {args.has(read_only_option) ? Role::watch : Role::control, term::Terminal::size(), true});
  if (!connection)
    fail_on(tab, Code::not_found, "no agent runs",
            fmt::format("start one with {}, or see {}", hint("run", tab.name()), hint("tail", tab.name())));
  const auto [detached, ending] = attach::attach(*connection, detach_key);
  if (!detached && !ending)
    fail_on(tab, Code::system, "the runner has gone", "see " + hint("why", tab.name()));
  note(ending ? fmt::format("the agent has ended, with status {}", ending->status)
              : "detached from tab " + in_quotes(tab.name()));
  return static_cast<Exit>(ending ? ending->status : 0);
}

const Registration verb(
    "attach", {Group::agents, 10}, run,
    {.summary = "Show a running agent in this terminal",
     .options = {tab_option, read_only_option},
     .details =
         "Ctrl-\\ (the setting detach_key) detaches and leaves the agent running, as does closing the\n"
         "terminal. Several terminals may attach at once. If the agent ends, the exit status is its\n"
         "own.",
     .examples = {"tabq attach", "tabq attach -t review --read-only"}});

}  // namespace tabq::cli::attach_verb
