// tabq rm: removes items by id.
#include "tools/cli/command_line/verb.hpp"
#include "tools/cli/support/changes.hpp"

namespace tabq::cli::rm_verb {

void run(const Args& args) {
  const auto ids = args.ids();
  auto tab = open_tab(args);
  // Tab::remove() ignores a missing id. Here that is probably a typo, so nothing is removed.
  for (const Id id : ids) tab.item(id).value();
  const auto removed = tab.remove(ids);
  for (const Claim& claim : removed.ok() ? std::vector<Claim>() : tab.status().value().claims) {
    if (std::ranges::count(ids, claim.item) == 0) continue;
    throw Failure(Code::conflict,
                  fmt::format("item {} is claimed by {} (pid {}); first take it back with {}", claim.item,
                              claim.program, claim.pid,
                              hint("cancel", tab.name(), fmt::format("{} --set-aside", claim.item))));
  }
  report_removal(tab, removed.value());
}

const Registration verb(
    "rm", {Group::basics, 40}, run,
    {.summary = "Remove items by id, and print their count",
     .synonyms = {"remove", "delete", "del"},
     .operands = {"ID...", 1, Operands::many},
     .options = {tab_option},
     .details = "If any id is unknown, nothing is removed. tabq undo brings the items back.",
     .examples = {"tabq rm 3 4"},
     .hub = OnHub::acts});

}  // namespace tabq::cli::rm_verb
