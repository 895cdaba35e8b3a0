// ls, show and log.
#include "tools/cli/command.hpp"
#include "tools/cli/json.hpp"
#include "tools/cli/report.hpp"
#include "tools/cli_common/hold.hpp"
#include "tools/cli_common/item_options.hpp"
#include "tools/cli_common/table.hpp"
#include "tools/cli_common/tabs.hpp"
#include "tools/cli_common/times.hpp"

namespace tabq::cli {
namespace {

constexpr Option report_option{"report", "", "Print a report in Markdown"};
constexpr Option since_option{"since", "WHEN",
                              "Only turns that ended since: 12h, 22:00, a date, or RFC 3339"};

constexpr std::size_t detail_columns = 60;

Cell state_cell(const Item& item) {
  Cell cell{std::string(name(item.state))};
  if (item.outcome) cell.text += " (" + std::string(name(*item.outcome)) + ')';
  if (item.state == State::queued && item.urgent) cell.text += " (now)";
  if (item.state == State::active) cell.style = Style::green;
  if (item.state == State::parked) cell.style = Style::dim;
  if (item.state == State::stopped) cell.style = Style::red;
  return cell;
}

/// Only a terminal gets them, so that a pipe gets nothing but the text.
void print_options(const std::vector<Given>& options) {
  if (options.empty() || !on_terminal()) return;
  for (const auto& given : options) print(styled(spelled(given), Style::dim) + '\n');
  print("\n");
}

Exit ls(const Args& args) {
  const auto listing = open_tab(args).packed_items().value();
  if (args.has(json_option)) {
    print_listing_json(listing);
    return Exit::done;
  }
  std::size_t position = 0;
  const auto row_of = [&position](const Item& item, Cell text) {
    return Row{{std::to_string(++position), Style::dim},
               {std::to_string(item.id), Style::bold},
               state_cell(item),
               std::move(text)};
  };
  Table lines({"POS", "ID", "STATE", "TEXT"});
  listing.each([&](const Item& item) { lines.measure(row_of(item, {})); });
  print(explain(listing.status()) + (position == 0 ? "\nNo items.\n" : "\n"));
  position = 0;
  listing.each([&](const Item& item) { lines.print(row_of(item, text_cell(item))); });
  return Exit::done;
}

/// An id that has left the queue may still be in the log.
Exit show(const Args& args) {
  const Id id = args.id();
  auto tab = open_tab(args);
  const auto show_one = [&args](const auto& found) {
    if (args.has(json_option)) {
      print(to_json(found));
    } else {
      print_options(options_of(found));
      print_item(found.data);
    }
    return Exit::done;
  };
  auto item = tab.item(id);
  if (!item.ok() && item.error().code == Code::not_found) {
    const auto turns = tab.history().value();
    for (auto turn = turns.rbegin(); turn != turns.rend(); ++turn) {
      if (turn->id == id) return show_one(*turn);
    }
  }
  return show_one(item.value());
}

Exit log(const Args& args) {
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
                    {rounded(turn.ended_at - turn.started_at)},
                    text});
  }
  if (rows.empty() && on_terminal()) print("No finished turns.\n");
  print_table({"ID", "OUTCOME", "ENDED", "TOOK", "TEXT"}, rows);
  return Exit::done;
}

}  // namespace

Commands read_commands() {
  return {
      {.name = "ls",
       .summary = "List the queue",
       .options = {tab_option, json_option},
       .examples = {"tabq ls", "tabq ls -t web --json | jq '.items[].id'"},
       .run = ls},
      {.name = "show",
       .summary = "Print the exact text of an item or a finished turn",
       .operands = {"ID", 1, 1},
       .options = {tab_option, json_option},
       .details = "A pipe or a file gets the exact bytes.\nA terminal gets the item's options first, and "
                  "control characters as escapes.",
       .examples = {"tabq show 3", "tabq show 3 > prompt.md"},
       .run = show},
      {.name = "log",
       .summary = "List the finished turns, oldest first",
       .options = {tab_option, json_option, report_option, since_option},
       .examples = {"tabq log", "tabq log --report --since 22:00 > night.md",
                    R"(tabq log --json | jq '.[] | select(.outcome != "ok")')"},
       .run = log},
  };
}

}  // namespace tabq::cli
