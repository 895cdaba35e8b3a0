// tabq why: explains the tab's hold.
#include <nlohmann/json.hpp>

#include "tools/cli/command_line/verb.hpp"
#include "tools/cli/support/json.hpp"
#include "tools/cli/support/runner_calls.hpp"
#include "tools/cli_common/hold.hpp"
#include "tools/cli_common/workers.hpp"

namespace tabq::cli::why_verb {

constexpr Option screen_option{"screen", "", "Also print the agent's screen, and how tabq reads it"};
constexpr Option full_option{"full", "", "Print the whole error of an item, not only its last lines"};
constexpr std::size_t items_explained = 10;

/// Returns a paragraph on a set-aside item: what it is, what went wrong, and the ways out.
std::string explain_set_aside(const std::string& tab, const Item& item, bool whole_detail) {
  const auto command = [&](std::string_view verb) { return hint(verb, tab, std::to_string(item.id)); };
  const Cell state = set_aside_cell(item);
  const Cell title = preview(item.data, item.attributes);
  auto text = fmt::format("\nItem {} is {}: {}\n", item.id, styled(state.text, state.style),
                          fit(title.text, line_columns() / 2));
  const auto detail = set_aside_detail(item).value_or("");
  const auto all = detail_lines(detail, "    ");
  const auto end = detail_lines(detail_excerpt(item.outcome.value_or(Outcome::error), detail), "    ");
  if (whole_detail || end.empty() || end == all) {
    text += all;
  } else {
    // The start has the cause, except in a check's output.
    if (item.outcome != Outcome::check_failed)
      text += detail_lines(fit(set_aside_reason(item), line_columns()), "    ");
    text += fmt::format("    …\n{}  {} prints all of it.\n", end, command("show"));
  }
  for (const auto& remark : remarks(facts_beside_reason(item)))
    text += fmt::format("  Its agent was {}.\n", remark);
  text += fmt::format("  Run {} to queue it again, or {} to log it.\n", command("retry"), command("skip"));
  const bool has_diff = item.attributes.contains(tag::base);
  return fmt::format("{}  {} shows its transcript{}.\n", text, command("tail"),
                     has_diff ? ", and " + command("diff") + " its work" : "");
}

void print_explanation(Tab& tab, const Status& status, bool whole_detail) {
  Status summary = status;
  if (status.hold == Hold::dialog && !status.questions.empty()) summary.reason = summary.fix = "";
  print(describe_hold(summary, whole_detail) + (status.workers.empty() ? "" : "\n"));
  print_workers(status);
  for (const Question& question : status.questions) print('\n' + describe_question(question, status.tab));
  if (status.set_aside == 0) return;
  for (const Item& item : first_set_aside(tab, items_explained))
    print(explain_set_aside(tab.name(), item, whole_detail));
  if (status.set_aside > items_explained) {
    print(fmt::format("\n{} lists all {} items that are set aside.\n", hint("ls", tab.name()),
                      status.set_aside));
  }
}

/// Asks the runner for the text of the agent's screen, and for what the screen rules make of it.
std::pair<std::string, std::string> read_screen(Tab& tab) {
  refuse_workers(tab);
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
  auto text = args.has(json_option) ? to_json(status) : "";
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
  if (!args.has(json_option)) print_explanation(tab, status, args.has(full_option));
  print(text);
  mark_shown(tab, status);
}

const Registration verb(
    "why", {Group::basics, 50}, run,
    {.summary = "Say why nothing is being sent, and what to do",
     .options = {tab_option, json_option, screen_option, full_option},
     .details = "The reason that a tab is not sending is called its hold. This prints the hold, how long it\n"
                "has lasted, and how to end it. It then lists the workers and their agents' questions, and\n"
                "explains the first ten items that are set aside.",
     .examples = {"tabq why", "tabq why --screen", "tabq why -t web --json | jq -r .hold"}});

}  // namespace tabq::cli::why_verb
