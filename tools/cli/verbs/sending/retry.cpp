// tabq retry: queues a stopped, set-aside or rejected item again, and may first restart the agent.
#include "base/text/fail.hpp"
#include "tools/attach/run_record.hpp"
#include "tools/cli/command_line/verb.hpp"
#include "tools/cli/support/changes.hpp"
#include "tools/cli/support/review_json.hpp"
#include "tools/cli_common/start_agent.hpp"
#include "tools/cli_common/workers.hpp"
#include "tools/runner/results/review.hpp"
#include "tools/runner/worker/check_only.hpp"

namespace tabq::cli::retry_verb {

using attach::RunRecord;

constexpr Option start_option{"start", "",
                              "If no agent runs, first restart the last one, in its conversation if it can"};
constexpr Option check_only_option{"check-only", "",
                                   "Check and land the item's work now, with no turn of an agent"};

void check_and_land(const Args& args) {
  if (args.operands.empty()) refuse("--check-only needs the ID of an item");
  if (args.has(start_option) || args.has(revision_option))
    refuse("--check-only takes neither --start nor --if-revision");
  const Id id = args.id();
  auto tab = open_tab(args);
  runner::TabResults results(tab, note);
  const auto turn = runner::check_only(results, id);
  if (!turn) return note(fmt::format("item {} has ended ok, and has no newer work to land", id));
  if (turn->outcome != Outcome::ok) {
    const std::string number = std::to_string(id);
    fail(Code::system, "item {} is set aside as {}: {}; see {}, and mend it with {}", id, name(turn->outcome),
         brief_detail(turn->outcome, turn->detail), hint("tail", tab.name(), number),
         hint("open", tab.name(), number));
  }
  const WorkFacts facts = work_facts(*turn);
  print(fmt::format("Item {} is ok{}.\n", id,
                    facts.commit      ? fmt::format(", and has landed as {:.12}", *facts.commit)
                    : facts.unchanged ? ", and changes nothing"
                                      : ""));
}

void retry_item(Tab& tab, const Action& action) {
  if (action.item == 0) {
    tab.act(action).value();
    return;
  }
  if (hub_tabs() != nullptr) {
    const auto item = tab.item(action.item);
    // A hub has no `unpark`.
    if (item.ok() && item.value().state == State::parked && !item.value().outcome)
      return (void)tab.act({.verb = Verb::unpark, .item = action.item, .revision = action.revision}).value();
    if (!item.ok()) hub_tabs()->load_results(tab, HubTabs::Results::if_at_hand);
  }
  // This may find that the item had landed when its worker was killed.
  runner::TabResults results(tab, note);
  runner::retry(results, action);
}

void run(const Args& args) {
  if (hub_tabs() != nullptr && (args.has(start_option) || args.has(check_only_option)))
    refuse("--start and --check-only are not for a hub");
  if (is_for_front_end(args)) {
    if (args.has(start_option) || args.has(check_only_option) || args.has(revision_option))
      refuse("--json and --if-version take none of --start, --check-only and --if-revision");
    return decide(args, review::Decision::retry);
  }
  if (args.has(check_only_option)) return check_and_land(args);
  const Action action = on_stopped_item(Verb::retry, args);
  auto tab = open_tab(args);
  const auto status = tab.status().value();
  const bool starts = args.has(start_option) && !has_agent(status);
  RunRecord runs(tab);
  if (starts) (void)runs.command();
  // If an id or a revision is given, retry before starting the agent, so that a conflict starts nothing.
  const bool exact = !args.has(start_option) || action.item != 0 || action.revision != 0;
  if (exact) retry_item(tab, action);
  if (starts) {
    start_agent(tab.name(), Environment::callers, Restart::resume);
    runs.set_starts({});
    if (status.notice.starts_with(no_restart_notice)) tab.resume().value();
  }
  if (!exact) retry_if_unchanged(tab, status);
  sync_tab(tab);
  if (!args.has(start_option)) note_missing_agent(tab);
}

const Registration verb(
    "retry", {Group::sending, 40}, run,
    {.summary = "Send a stopped, set-aside or rejected item again",
     .operands = {"[ID]", 0, 1},
     .options = {tab_option, start_option, check_only_option, revision_option, version_option, json_option},
     .details =
         "An item stops when its turn or its check fails, and holds the tab until you retry or skip\n"
         "it. With an ID, the exit status is 4 unless that is the stopped item, or one that is set\n"
         "aside, or one of the workers' that you skipped or rejected. Workers run it afresh, or\n"
         "again from its earlier work if it was being revised. A job gets max_attempts more attempts.\n"
         "With --check-only, this command itself checks and lands what you left with tabq open, or else\n"
         "the item's kept work, in place of any commit that it has. It needs no worker. If the check\n"
         "fails or the work conflicts, the item is set aside, and the exit status is 1.",
     .examples = {"tabq retry", "tabq retry 3", "tabq retry --start", "tabq retry 3 --check-only"},
     .hub = OnHub::acts});

}  // namespace tabq::cli::retry_verb
