// tabq cancel: ends the turn of an item that a worker has.
#include "tools/cli/command_line/verb.hpp"
#include "tools/runner/supervisor/ending.hpp"

namespace tabq::cli::cancel_verb {

void run(const Args& args) {
  const Id id = args.id();
  auto tab = open_tab(args);
  runner::cancel_item(tab, id);
  sync_tab(tab);
  if (const auto item = tab.item(id); item.ok() || item.error().code != Code::not_found) return;
  throw Failure(Code::conflict, fmt::format("item {} finished before it could be cancelled; see {}", id,
                                            hint("review", tab.name())));
}

const Registration verb(
    "cancel", {Group::work, 60}, run,
    {.summary = "End a running item and all that it started, and set it aside",
     .synonyms = {"abort", "interrupt"},
     .operands = {.usage = "ID", .min = 1, .max = 1},
     .options = {tab_option},
     .details =
         "The item's outcome is interrupted, its work is kept for tabq diff, and its worker takes the\n"
         "next item. Exits 4 if no worker has the item; tabq rm removes one that is queued.",
     .examples = {"tabq cancel 7"}});

}  // namespace tabq::cli::cancel_verb
