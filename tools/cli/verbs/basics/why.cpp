// tabq why: explains the tab's hold.
#include <nlohmann/json.hpp>

#include "tools/cli/command_line/verb.hpp"
#include "tools/cli/support/json.hpp"
#include "tools/cli/support/runner_calls.hpp"
#include "tools/cli_common/hold.hpp"

namespace tabq::cli::why_verb {

constexpr Option screen_option{"screen", "", "Also print the agent's screen, and how tabq reads it"};
constexpr Option full_option{"full", "", "Print the whole error of a stopped item, not only its last lines"};

/// Asks the runner for the text of the agent's screen, and for what the screen rules make of it.
std::pair<std::string, std::string> read_screen(Tab& tab) {
  std::string text;
  std::string verdict;
  if (auto connection = connect_or_fail(tab, {attach::Role::screen})) {
    read_reply(tab, *connection, [&](const attach::Frame& frame) {
      if (frame.type == attach::Frame::Type::text) text += frame.payload;
      if (frame.type == attach::Frame::Type::verdict) verdict += frame.payload;
    });
  }
  if (text.empty())
    fail_on(tab, Code::not_found, "no agent runs", hint("tail", tab.name()) + " has the last one's output");
  return {text, verdict};
}

void run(const Args& args) {
  auto tab = open_tab(args);
  const auto status = tab.status().value();
  auto text = args.has(json_option) ? to_json(status) : describe_hold(status, args.has(full_option));
  if (args.has(screen_option)) {
    const auto [screen, verdict] = read_screen(tab);
    if (args.has(json_option)) {
      text.insert(text.rfind('}'), fmt::format(R"(,"screen_text":{},"screen_rules":{})", dump_json(screen),
                                               dump_json(verdict)));
    } else {
      text += fmt::format("\n{}\n\n{}{}", screen.substr(0, screen.find_last_not_of('\n') + 1), verdict,
                          verdict.ends_with('\n') ? "" : "\n");
    }
  }
  print(text);
}

const Registration verb(
    "why", {Group::basics, 50}, run,
    {.summary = "Say why nothing is being sent, and what to do",
     .options = {tab_option, json_option, screen_option, full_option},
     .details = "The reason that a tab is not sending is called its hold. This prints the hold, how long it\n"
                "has lasted, and how to end it.",
     .examples = {"tabq why", "tabq why --screen", "tabq why -t web --json | jq -r .hold"}});

}  // namespace tabq::cli::why_verb
