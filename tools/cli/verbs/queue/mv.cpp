// tabq mv: reorders the queue.
#include "tools/cli/command_line/verb.hpp"

namespace tabq::cli::mv_verb {

void run(const Args& args) {
  const Id id = args.id();
  const auto position = parse_number(args.operands[1], "a position");
  auto tab = open_tab(args);
  tab.move(id, position).value();
  sync_tab(tab);
}

const Registration verb(
    "mv", {Group::queue, 30}, run,
    {.summary = "Move an item to another position",
     .synonyms = {"move", "reorder"},
     .operands = {"ID POSITION", 2, 2},
     .options = {tab_option},
     .details = "Positions count from 1, as ls shows them. Nothing moves ahead of an active or stopped item.",
     .examples = {"tabq mv 7 1"}});

}  // namespace tabq::cli::mv_verb
