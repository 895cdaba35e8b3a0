// tabq unpark: undoes park.
#include "tools/cli/command_line/verb.hpp"
#include "tools/cli/support/recovery.hpp"

namespace tabq::cli::unpark_verb {

void run(const Args& args) {
  const Id id = args.id();
  auto tab = open_tab(args);
  if (recover_if_set_aside(tab, id)) {
    tab.act({.verb = Verb::retry, .item = id}).value();
    note_missing_agent(tab);
  } else {
    tab.unpark(id).value();
  }
  sync_tab(tab);
}

const Registration verb("unpark", {Group::queue, 60}, run,
                        {.summary = "Let a parked item be sent again",
                         .operands = {"ID", 1, 1},
                         .options = {tab_option},
                         .details = "An item that is set aside is queued again, as by tabq retry.",
                         .examples = {"tabq unpark 3"}});

}  // namespace tabq::cli::unpark_verb
