// tabq report: records the agent's status in the tab.
#include <unistd.h>

#include "tools/agents/terminal/status/hook_server.hpp"
#include "tools/cli/command_line/verb.hpp"

namespace tabq::cli::report_verb {

constexpr Option detail_option{"detail", "TEXT", "The end of the agent's reply, or what went wrong"};

/// Short, as the agent is blocked until its hook returns.
constexpr std::chrono::seconds hook_sync_timeout{2};

void run(const Args& args) {
  const auto signal = parse_signal(args.operands[0]);
  if (!signal) {
    refuse(in_quotes(args.operands[0]) +
           " is not a status: give working, done, blocked, error, limit or idle");
  }
  const bool own_tab = named_tab(args) == environment("TABQ_TAB");
  if (own_tab && agents::in_nested_agent())
    return note("this report comes from an agent that the tab's agent started, so it changed nothing");
  auto tab = find_tab(args);
  const Report report{.source = Source::hook, .detail = args.text(detail_option).value_or("")};
  if (tab && tab->report(*signal, report).value()) {
    if (const auto synced = tab->sync(hook_sync_timeout); !synced.ok()) note(synced.error().message);
    return;
  }
  // The tab cannot tell which of its workers a report is for, but each has a socket of its own.
  const std::string word = std::string(agents::HookEvent::report_prefix).append(name(*signal));
  const bool has_worker = own_tab && agents::send_hook_event({word, report.detail});
  if (!has_worker && isatty(STDERR_FILENO) != 0) {
    note("no agent runs in this tab, so the report changed nothing");
  }
}

const Registration verb(
    "report", {Group::profiles, 30}, run,
    {.summary = "Tell tabq the agent's status, from a hook or a script",
     .operands = {"working|done|blocked|error|limit|idle", 1, 1},
     .options = {tab_option, detail_option},
     .details =
         "It prints nothing, waits at most 2s for the disk, and exits 0 when no agent runs in the tab,\n"
         "so a hook can always call it. It is ignored if it comes from an agent that the tab's agent\n"
         "started.",
     .examples = {"tabq report done", R"(tabq report error --detail "not logged in")"}});

}  // namespace tabq::cli::report_verb
