// tabq skip: moves a stopped or set-aside item to the log.
#include "tools/cli/command_line/verb.hpp"
#include "tools/cli/support/changes.hpp"
#include "tools/cli/support/recovery.hpp"
#include "tools/cli/support/review_json.hpp"

namespace tabq::cli::skip_verb {

void run(const Args& args) {
  if (is_for_front_end(args)) {
    if (args.has(revision_option)) refuse("--json and --if-version do not take --if-revision");
    return decide(args, review::Decision::skip);
  }
  const Action action = on_stopped_item(Verb::skip, args);
  auto tab = open_tab(args);
  if (const auto status = tab.status().value(); action.item == 0 && !status.outcome && status.set_aside > 0) {
    throw Failure(Code::not_found, "no item is stopped; " + hint("skip", tab.name(), "ID") +
                                       " logs one that is set aside, and " + hint("ls", tab.name()) +
                                       " lists them");
  }
  recover_if_set_aside(tab, action.item);
  tab.act(action).value();
  sync_tab(tab);
}

const Registration verb(
    "skip", {Group::sending, 50}, run,
    {.summary = "Give up on an item that is stopped (failed) or set aside",
     .operands = {"[ID]", 0, 1},
     .options = {tab_option, revision_option, version_option, json_option},
     .details =
         "The item goes to the log. One that is set aside needs its ID, and its work is kept. The exit\n"
         "status is 4 if the item with that ID is neither stopped nor set aside.",
     .examples = {"tabq skip", "tabq skip 3 --if-revision 17"},
     .hub = OnHub::acts});

}  // namespace tabq::cli::skip_verb
