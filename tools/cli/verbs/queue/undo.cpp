// tabq undo: restores removed items.
#include "tools/cli/command_line/verb.hpp"
#include "tools/cli/support/changes.hpp"

namespace tabq::cli::undo_verb {

void run(const Args& args) {
  auto tab = open_tab(args);
  report_number(tab, tab.undo().value());
}

const Registration verb(
    "undo", {Group::queue, 80}, run,
    {.summary = "Bring back what the last rm or clear removed",
     .options = {tab_option},
     .details = "The items return with their ids, positions and options, and their count is printed. Run it\n"
                "again to go further back. A removal of more than 8 MiB cannot be undone.",
     .examples = {"tabq undo"}});

}  // namespace tabq::cli::undo_verb
