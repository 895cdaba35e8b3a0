// report and hook: how an agent's hooks and plugins tell of it.
#include <unistd.h>
#include <algorithm>
#include <array>

#include <iostream>

#include <nlohmann/json.hpp>

#include "tools/agents/terminal/status/hook_server.hpp"
#include "tools/cli/command.hpp"
#include "tools/cli/hook.hpp"
#include "tools/cli_common/output.hpp"
#include "tools/cli_common/tabs.hpp"

namespace tabq::cli {
namespace {

constexpr Option field_option{"field", "NAME",
                              "The input is a JSON object, and this field of it is the text"};
constexpr Option detail_option{"detail", "TEXT", "The last words, or what went wrong"};

/// The agent waits for its hook, so a slow disk must not hold it for long.
constexpr std::chrono::seconds hook_sync_timeout{2};

Exit report(const Args& args) {
  const auto signal = parse_signal(args.operands[0]);
  if (!signal) {
    refuse(in_quotes(args.operands[0]) +
           " is not a status: give working, done, blocked, error, limit or idle");
  }
  if (named_tab(args) == environment("TABQ_TAB") && agents::in_nested_agent()) {
    note("this report comes from an agent that the tab's agent started, so it changed nothing");
    return Exit::done;
  }
  auto tab = find_tab(args);
  const Report report{.source = Source::hook, .detail = args.text(detail_option).value_or("")};
  if (tab && tab->report(*signal, report).value()) {
    if (const auto synced = tab->sync(hook_sync_timeout); !synced.ok()) note(synced.error().message);
  } else if (isatty(STDERR_FILENO) != 0) {
    note("no agent runs in this tab, so the report changed nothing");
  }
  return Exit::done;
}

Exit hook(const Args& args) {
  using agents::HookEvent;
  HookEvent event{args.operands[0]};
  const std::array words{HookEvent::prompt, HookEvent::try_tool, HookEvent::tool, HookEvent::reply,
                         HookEvent::switched};
  if (!parse_signal(event.word) && std::ranges::count(words, event.word) == 0) {
    refuse(in_quotes(event.word) +
           " is not an event: give prompt, try, tool, reply, switched, or a status of tabq report");
  }
  if (isatty(STDIN_FILENO) == 0) event.text.assign(std::istreambuf_iterator<char>(std::cin), {});
  if (const auto field = args.text(field_option)) {
    auto object = nlohmann::ordered_json::parse(event.text, nullptr, false, true);
    if (!object.is_object()) refuse("--field needs a JSON object on standard input");
    event.text = object[*field].is_string() ? object[*field].get<std::string>() : "";
  }
  agents::send_hook_event(event);
  return Exit::done;
}

}  // namespace

Commands hook_commands() {
  return {
      {.name = "report",
       .summary = "Give the agent's status, from a hook or a script",
       .operands = {"working|done|blocked|error|limit|idle", 1, 1},
       .options = {tab_option, detail_option},
       .details =
           "It prints nothing, and exits 0 when no agent runs in the tab, so a hook can always call it.",
       .examples = {"tabq report done", R"(tabq report error --detail "not logged in")"},
       .run = report},
      {.name = "hook",
       .summary = "Pass an event and its text from the agent to its runner",
       .operands = {"prompt|try|tool|reply|switched|STATUS", 1, 1},
       .options = {field_option},
       .details =
           "The text comes from standard input: the prompt that the agent took, a tool's name, its last\n"
           "words, or the detail of a status. It prints nothing, and does nothing outside tabq run.",
       .examples = {"tabq hook reply --field last_assistant_message", "echo 'over quota' | tabq hook limit"},
       .run = hook},
  };
}

}  // namespace tabq::cli
