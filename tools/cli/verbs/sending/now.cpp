// tabq now: marks an item as urgent.
#include "tools/cli/command_line/verb.hpp"
#include "tools/cli/support/recovery.hpp"

namespace tabq::cli::now_verb {

void run(const Args& args) {
  const Id id = args.id();
  auto tab = open_tab(args);
  recover_if_set_aside(tab, id);
  tab.now(id).value();
  sync_tab(tab);
  note_missing_agent(tab);
}

const Registration verb(
    "now", {Group::sending, 10}, run,
    {.summary = "Send an item next, ignoring its due time, a pause and the countdown",
     .operands = {"ID", 1, 1},
     .options = {tab_option},
     .details = "The item still waits for a running turn, and for any unsent text, menu or dialog in the\n"
                "agent. A later pause holds it again. An item that waits for another (--after) is refused.",
     .examples = {"tabq now 7"}});

}  // namespace tabq::cli::now_verb
