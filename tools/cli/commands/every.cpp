// every: prompts that repeat.
#include "every.hpp"

#include "tools/cli/input.hpp"
#include "tools/cli/json.hpp"
#include "tools/cli_common/table.hpp"
#include "tools/cli_common/tabs.hpp"
#include "tools/cli_common/times.hpp"

namespace tabq::cli {
namespace {

constexpr Option compact_option{"compact", "", "Repeat the agent's compact command, in place of a text"};

Exit list(const Args& args) {
  if (args.operands.size() > 1) refuse("unexpected argument " + in_quotes(args.operands[1]));
  const auto repeats = open_tab(args).repeats().value();
  if (args.has(json_option)) {
    print(to_json(repeats));
    return Exit::done;
  }
  std::vector<Row> rows;
  rows.reserve(repeats.size());
  for (const auto& repeat : repeats) {
    rows.push_back({{std::to_string(repeat.id), Style::bold},
                    {format_duration(repeat.period)},
                    {short_time(repeat.next_at)},
                    repeat.compact ? Cell{"(compact)", Style::dim} : preview(repeat.text)});
  }
  if (rows.empty() && on_terminal()) print("No repeats.\n");
  print_table({"ID", "EVERY", "NEXT", "TEXT"}, rows);
  return Exit::done;
}

Exit remove_repeat(const Args& args) {
  if (args.operands.size() != 2) refuse("every rm takes one id, as tabq every ls shows it");
  const auto id = args.number(1, "the id of a repeat");
  if (id > UINT32_MAX) refuse(in_quotes(args.operands[1]) + " is not the id of a repeat");
  auto tab = open_tab(args);
  tab.remove_repeat(id).value();
  return commit(tab);
}

Exit add_repeat(const Args& args) {
  if (args.operands.empty()) refuse("every needs a period first, as in: tabq every 2h --compact");
  const Millis period = parse_duration(args.operands[0]).value();
  const auto text = given_prompt(args, std::span(args.operands).subspan(1));
  if (text.has_value() == args.has(compact_option)) refuse("give a text or --compact, and not both");
  return try_on_tab(args, [&](Tab& tab) {
    const auto id = tab.add_repeat({.period = period, .text = text.value_or(""), .compact = !text}).value();
    commit(tab);
    print(std::to_string(id) + '\n');
    flush();
    note_missing_agent(tab);
    return Exit::done;
  });
}

Exit every(const Args& args) {
  if (args.has(compact_option) || args.has(file_option)) return add_repeat(args);
  if (args.operands.empty() || args.operands[0] == "ls") return list(args);
  return args.operands[0] == "rm" ? remove_repeat(args) : add_repeat(args);
}

}  // namespace

Command every_command() {
  return {
      .name = "every",
      .summary = "Queue a prompt again and again; list or remove such repeats",
      .operands = {"DURATION [TEXT... | -] | ls | rm ID", 0, Operands::many},
      .options = {tab_option, file_option, compact_option, json_option},
      .details =
          "It prints the repeat's id. The first item comes one period from now, and at most one is pending.\n"
          "Missed periods make one item. A compact is passed over if no turn has run since the last.",
      .examples = {R"(tabq every 30m "fix whatever CI reports")", "tabq every 2h --compact", "tabq every ls",
                   "tabq every rm 1"},
      .run = every};
}

}  // namespace tabq::cli
