// tabq clear: empties the queue.
#include "tools/cli/command_line/verb.hpp"
#include "tools/cli/support/changes.hpp"

namespace tabq::cli::clear_verb {

void run(const Args& args) {
  auto tab = open_tab(args);
  report_removal(tab, tab.clear().value());
  if (const auto kept = tab.status().value().set_aside; kept > 0) {
    note("kept " + counted(kept, "set-aside item") + "; " + hint("skip", tab.name(), "ID") +
         " logs one, and " + hint("rm", tab.name(), "ID") + " removes it");
  }
}

const Registration verb(
    "clear", {Group::queue, 70}, run,
    {.summary = "Remove all waiting items, and print their count",
     .synonyms = {"empty", "purge", "reset"},
     .options = {tab_option},
     .details = "An item that is active (with the agent), stopped or set aside stays. tabq undo brings the\n"
                "others back.",
     .examples = {"tabq clear -t web"}});

}  // namespace tabq::cli::clear_verb
