// tabq show: prints one item's text.
#include "base/text/strings.hpp"
#include "tools/cli/command_line/verb.hpp"
#include "tools/cli/support/json.hpp"
#include "tools/cli_common/hold.hpp"
#include "tools/cli_common/item_options.hpp"
#include "tools/cli_common/workers.hpp"

namespace tabq::cli::show_verb {

/// Prints the options only on a terminal, so that a pipe gets nothing but the text.
void print_options(const std::vector<OptionValue>& options) {
  if (options.empty() || !on_terminal()) return;
  for (const auto& given : options) print(styled(format_option(given), Style::dim) + '\n');
  print("\n");
}

/// Prints how a worker's attempt ended, and its whole detail. Only a terminal gets that on standard output.
void print_ending(const Cell& ending, std::string_view detail) {
  if (on_terminal()) {
    print(styled(ending.text, ending.style) + ending.suffix + '\n' + detail_lines(detail, "  ") + '\n');
  } else if (!detail.empty()) {
    note(ending.text + ending.suffix + '\n' + std::string(trim_end(detail_lines(detail, "  "))));
  }
}

void print_ending(const Item& item) {
  if (!is_set_aside(item)) return;
  print_ending(with_remarks(set_aside_cell(item), work_facts(item)), set_aside_detail(item).value_or(""));
}

void print_ending(const Turn& turn) {
  if (!turn.attributes.contains(tag::started)) return;
  print_ending(with_remarks(outcome_cell(turn.outcome), work_facts(turn)),
               turn.outcome == Outcome::ok ? std::string_view() : turn.detail);
}

/// Looks in the queue, and then in the log.
void run(const Args& args) {
  const Id id = args.id();
  auto tab = open_tab(args);
  const auto show_one = [&args](const auto& found) {
    if (args.has(json_option)) {
      print(to_json(found));
    } else {
      print_ending(found);
      print_options(options_of(found));
      print_item(found.data);
    }
  };
  auto item = tab.item(id);
  if (!item.ok() && item.error().code == Code::not_found) {
    const auto turns = tab.history().value();
    for (auto turn = turns.rbegin(); turn != turns.rend(); ++turn) {
      if (turn->id == id) return show_one(*turn);
    }
  }
  show_one(item.value());
}

const Registration verb(
    "show", {Group::queue, 10}, run,
    {.summary = "Print the full text of an item, queued or finished",
     .synonyms = {"cat", "get", "view"},
     .operands = {"ID", 1, 1},
     .options = {tab_option, json_option},
     .details =
         "A pipe or a file gets the exact bytes.\nA terminal gets the item's options first, and "
         "control characters as escapes.\n"
         "For an item that is set aside, the whole reason comes first: on standard error, if the output\n"
         "is not a terminal.",
     .examples = {"tabq show 3", "tabq show 3 > prompt.md"}});

}  // namespace tabq::cli::show_verb
