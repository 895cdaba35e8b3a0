// tabq park: keeps an item from being sent.
#include "tools/cli/command_line/verb.hpp"

namespace tabq::cli::park_verb {

void run(const Args& args) {
  const Id id = args.id();
  auto tab = open_tab(args);
  tab.park(id).value();
  sync_tab(tab);
}

const Registration verb("park", {Group::queue, 50}, run,
                        {.summary = "Keep an item in the queue, but do not send it",
                         .operands = {"ID", 1, 1},
                         .options = {tab_option},
                         .examples = {"tabq park 3"}});

}  // namespace tabq::cli::park_verb
