// tabq log: prints the finished turns.
#include "tools/cli/command_line/verb.hpp"
#include "tools/cli/support/json.hpp"
#include "tools/cli/support/log_report.hpp"
#include "tools/cli_common/item_options.hpp"
#include "tools/cli_common/times.hpp"

namespace tabq::cli::log_verb {

constexpr Option report_option{"report", "", "Print a report in Markdown"};
constexpr Option since_option{"since", "WHEN",
                              "Only turns that ended after this: 12h (ago), 22:00, a date, or RFC 3339"};
constexpr std::size_t detail_columns = 60;

Exit run(const Args& args) {
  if (args.has(report_option) && args.has(json_option)) refuse("give --report or --json, not both");
  const auto since = args.text(since_option);
  const Time from = since ? parse_past_time(*since) : Time::min();
  auto tab = open_tab(args);
  auto turns = tab.history().value();
  std::erase_if(turns, [from](const Turn& turn) { return turn.ended_at < from; });
  if (args.has(report_option)) {
    print(report_of(tab.items({.limit = 1}).value(), turns));
    return Exit::done;
  }
  if (args.has(json_option)) {
    print(to_json(turns));
    return Exit::done;
  }
  std::vector<Row> rows;
  for (const auto& turn : turns) {
    const bool ok = turn.outcome == Outcome::ok;
    auto text = text_cell(turn);
    if (!ok && !turn.detail.empty()) text.suffix += " [" + fit(printable(turn.detail), detail_columns) + ']';
    rows.push_back({{std::to_string(turn.id), Style::bold},
                    {std::string(name(turn.outcome)), ok ? Style::green : Style::red},
                    {local_time(turn.ended_at)},
                    {format_rounded(turn.ended_at - turn.started_at)},
                    text});
  }
  if (rows.empty() && since) note("no turn has ended since then; leave out --since to see them all");
  if (rows.empty() && !since)
    note("no turn has finished yet; " + hint("ls", tab.name()) + " shows what is waiting");
  print_table({"ID", "OUTCOME", "ENDED", "TOOK", "TEXT"}, rows);
  return Exit::done;
}

const Registration verb(
    "log", {Group::basics, 60}, run,
    {.summary = "List the finished prompts and how each ended, oldest first",
     .synonyms = {"history", "results"},
     .options = {tab_option, json_option, report_option, since_option},
     .details =
         "A turn is the agent's work on one prompt. The log keeps the last 1,000 turns, up to 32 MiB.\n"
         "An attempt that you retry is not logged.",
     .examples = {"tabq log", "tabq log --report --since 22:00 > night.md",
                  R"(tabq log --json | jq '.[] | select(.outcome != "ok")')"}});

}  // namespace tabq::cli::log_verb
