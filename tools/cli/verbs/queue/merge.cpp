// tabq merge: joins items.
#include "tools/cli/command_line/verb.hpp"
#include "tools/cli/support/changes.hpp"

namespace tabq::cli::merge_verb {

void run(const Args& args) {
  const auto ids = args.ids();
  auto tab = open_tab(args);
  report_number(tab, tab.merge(ids).value());
}

const Registration verb(
    "merge", {Group::queue, 40}, run,
    {.summary = "Join several items into one, and print its id",
     .operands = {"ID ID...", 2, Operands::many},
     .options = {tab_option},
     .details =
         "Up to 256 items are joined in the order given, with a blank line between them, at the first\n"
         "one's position. The result keeps the strictest of their options. If their options conflict,\n"
         "such as two different checks, nothing is merged.",
     .examples = {"tabq merge 3 5 4"}});

}  // namespace tabq::cli::merge_verb
