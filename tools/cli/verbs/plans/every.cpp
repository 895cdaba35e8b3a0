// tabq every: adds, lists and removes repeats, which are prompts that are queued periodically.
#include "tools/cli/command_line/verb.hpp"
#include "tools/cli/support/changes.hpp"
#include "tools/cli/support/input.hpp"
#include "tools/cli/support/json.hpp"
#include "tools/cli_common/table.hpp"
#include "tools/cli_common/times.hpp"

namespace tabq::cli::every_verb {

constexpr Option compact_option{"compact", "",
                                "Repeat the command that compacts the agent's context, in place of a text"};

void list(const Args& args) {
  if (args.operands.size() > 1) refuse("unexpected argument " + in_quotes(args.operands[1]));
  const auto repeats = open_tab(args).repeats().value();
  if (args.has(json_option)) return print(to_json(repeats));
  std::vector<Row> rows;
  rows.reserve(repeats.size());
  for (const auto& repeat : repeats) {
    rows.push_back({{std::to_string(repeat.id), Style::bold},
                    {format_duration(repeat.period)},
                    {short_time(repeat.next_at)},
                    repeat.compact ? Cell{"(compact)", Style::dim} : preview(repeat.text)});
  }
  if (rows.empty()) note("there are no repeats; add one as in: tabq every 30m TEXT");
  print_table({"ID", "EVERY", "NEXT", "TEXT"}, rows);
}

void remove_repeat(const Args& args) {
  if (args.operands.size() != 2) refuse("every rm takes one id, as tabq every ls shows it");
  const auto id = parse_number(args.operands[1], "the id of a repeat");
  if (id > UINT32_MAX) refuse(in_quotes(args.operands[1]) + " is not the id of a repeat");
  auto tab = open_tab(args);
  tab.remove_repeat(id).value();
  sync_tab(tab);
}

void add_repeat(const Args& args) {
  if (args.operands.empty()) refuse("every needs a period first, as in: tabq every 2h --compact");
  const Millis period = parse_duration(args.operands[0]).value();
  const auto text = given_prompt(args, std::span(args.operands).subspan(1));
  if (text.has_value() == args.has(compact_option)) refuse("give a text or --compact, and not both");
  with_tab(args, [&](Tab& tab) {
    report_added(tab,
                 tab.add_repeat({.period = period, .text = text.value_or(""), .compact = !text}).value());
  });
}

void run(const Args& args) {
  if (args.has(compact_option) || args.has(file_option)) return add_repeat(args);
  if (args.operands.empty() || args.operands[0] == "ls") return list(args);
  return args.operands[0] == "rm" ? remove_repeat(args) : add_repeat(args);
}

const Registration verb(
    "every", {Group::plans, 30}, run,
    {.summary = "Queue a prompt at regular intervals; list or remove such repeats",
     .operands = {"DURATION [TEXT... | -] | ls | rm ID", 0, Operands::many},
     .options = {tab_option, file_option, compact_option, json_option},
     .details =
         "Prints the repeat's id. The period is at least 1s, and the first item comes one period from\n"
         "now. A repeat has at most one unfinished item, however many periods pass. A compact is\n"
         "skipped if no turn has run since the last one. rm leaves an item that is already queued.",
     .examples = {R"(tabq every 30m "fix whatever CI reports")", "tabq every 2h --compact", "tabq every ls",
                  "tabq every rm 1"}});

}  // namespace tabq::cli::every_verb
