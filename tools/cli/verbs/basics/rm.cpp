// tabq rm: removes items by id.
#include "tools/cli/command_line/verb.hpp"
#include "tools/cli/support/changes.hpp"

namespace tabq::cli::rm_verb {

void run(const Args& args) {
  const auto ids = args.ids();
  auto tab = open_tab(args);
  // Tab::remove() ignores a missing id. Here that is probably a typo, so nothing is removed.
  for (const Id id : ids) tab.item(id).value();
  report_removal(tab, tab.remove(ids).value());
}

const Registration verb(
    "rm", {Group::basics, 40}, run,
    {.summary = "Remove items by id, and print their count",
     .synonyms = {"remove", "delete", "del"},
     .operands = {"ID...", 1, Operands::many},
     .options = {tab_option},
     .details = "If any id is unknown, nothing is removed. tabq undo brings the items back.",
     .examples = {"tabq rm 3 4"}});

}  // namespace tabq::cli::rm_verb
