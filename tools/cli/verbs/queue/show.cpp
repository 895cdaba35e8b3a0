// tabq show: prints one item's text.
#include "tools/cli/command_line/verb.hpp"
#include "tools/cli/support/json.hpp"
#include "tools/cli_common/item_options.hpp"

namespace tabq::cli::show_verb {

/// Prints the options only on a terminal, so that a pipe gets nothing but the text.
void print_options(const std::vector<OptionValue>& options) {
  if (options.empty() || !on_terminal()) return;
  for (const auto& given : options) print(styled(format_option(given), Style::dim) + '\n');
  print("\n");
}

/// Looks in the queue, and then in the log.
void run(const Args& args) {
  const Id id = args.id();
  auto tab = open_tab(args);
  const auto show_one = [&args](const auto& found) {
    if (args.has(json_option)) {
      print(to_json(found));
    } else {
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
     .details = "A pipe or a file gets the exact bytes.\nA terminal gets the item's options first, and "
                "control characters as escapes.",
     .examples = {"tabq show 3", "tabq show 3 > prompt.md"}});

}  // namespace tabq::cli::show_verb
