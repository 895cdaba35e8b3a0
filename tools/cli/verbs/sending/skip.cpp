// tabq skip: moves the stopped item to the log.
#include "tools/cli/command_line/verb.hpp"
#include "tools/cli/support/changes.hpp"

namespace tabq::cli::skip_verb {

void run(const Args& args) {
  const Action action = on_stopped_item(Verb::skip, args);
  auto tab = open_tab(args);
  tab.act(action).value();
  sync_tab(tab);
}

const Registration verb(
    "skip", {Group::sending, 50}, run,
    {.summary = "Give up on a stopped (failed) item, and go on to the next",
     .operands = {"[ID]", 0, 1},
     .options = {tab_option, revision_option},
     .details = "The item goes to the log. With an ID, the exit status is 4 unless that is the stopped item.",
     .examples = {"tabq skip", "tabq skip 3 --if-revision 17"}});

}  // namespace tabq::cli::skip_verb
