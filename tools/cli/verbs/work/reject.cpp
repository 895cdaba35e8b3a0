// tabq reject: takes items' commits off the results branch.
#include "tools/runner/results/reject.hpp"

#include <fmt/ranges.h>

#include "tools/cli/command_line/verb.hpp"
#include "tools/cli/support/inside_worker.hpp"
#include "tools/cli/support/review_json.hpp"

namespace tabq::cli::reject_verb {

runner::Rejected reject_or_advise(runner::TabResults& results, const std::set<Id>& ids) {
  try {
    return runner::reject(results, ids);
  } catch (const runner::NeededByOthers& needed) {
    const auto together = hint("reject", results.tab.name(), fmt::to_string(fmt::join(needed.together, " ")));
    throw Failure(needed.code(), fmt::format("{}\n{} rejects them together.", needed.what(), together));
  }
}

void run(const Args& args) {
  refuse_inside_worker("reject");
  const auto ids = args.ids();
  auto tab = open_tab_with_results(args, HubTabs::Results::required);
  runner::TabResults results(tab, note);
  if (is_for_front_end(args))
    return print_done(args,
                      stored(tab, review::reject(results, {ids.begin(), ids.end()}, shown_version(args))));
  const auto rejected = stored(tab, reject_or_advise(results, {ids.begin(), ids.end()}));
  if (rejected.items.empty())
    return note(ids.size() == 1 ? "it is rejected already" : "they are rejected already");
  print(review::describe(rejected) + '\n');
  const std::string first = std::to_string(rejected.items.front());
  print(fmt::format("{} still shows the work, and {} runs it afresh.\n", hint("diff", tab.name(), first),
                    hint("retry", tab.name(), first)));
}

const Registration verb(
    "reject", {Group::work, 40}, run,
    {.summary = "Take items' commits off the results branch",
     .synonyms = {"revert", "discard"},
     .operands = {"ID...", 1, Operands::many},
     .options = {tab_option, version_option, json_option},
     .details =
         "Later commits are replayed without them, and their checks run again. If one conflicts, fails\n"
         "its check, or depends on them by --after, nothing changes, and the exit status is 4.\n"
         "Queued items that depend on them wait again. The rejected work is kept for 30 days.\n"
         "It is refused inside a worker, and for an item that is being revised.\n"
         "For several items, --if-version takes their versions by rising id, with commas.",
     .examples = {"tabq reject 4", "tabq reject 4 7"},
     .hub = OnHub::acts});

}  // namespace tabq::cli::reject_verb
