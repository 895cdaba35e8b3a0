// tabq retry: queues a stopped, set-aside or rejected item again, and may first restart the agent.
#include "tools/attach/run_record.hpp"
#include "tools/cli/command_line/verb.hpp"
#include "tools/cli/support/changes.hpp"
#include "tools/cli_common/start_agent.hpp"
#include "tools/cli_common/workers.hpp"
#include "tools/runner/results/review.hpp"

namespace tabq::cli::retry_verb {

using attach::RunRecord;

constexpr Option start_option{"start", "",
                              "If no agent runs, first restart the last one, in its conversation if it can"};

void retry_item(Tab& tab, const Action& action) {
  if (action.item == 0) {
    tab.act(action).value();
    return;
  }
  // This may find that the item had landed when its worker was killed.
  runner::TabResults results(tab, note);
  const bool has_left = action.revision == 0 && !tab.item(action.item).ok();
  if (const auto turn = has_left ? runner::last_result(results, action.item) : std::nullopt) {
    runner::run_afresh(results, *turn);
  } else {
    tab.act(action).value();
  }
}

void run(const Args& args) {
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
  if (!args.has(start_option)) note_missing_agent(tab);
  sync_tab(tab);
}

const Registration verb(
    "retry", {Group::sending, 40}, run,
    {.summary = "Send a stopped, set-aside or rejected item again",
     .operands = {"[ID]", 0, 1},
     .options = {tab_option, start_option, revision_option},
     .details = "An item stops when its turn or its check fails, and holds the tab until you retry or skip\n"
                "it. With an ID, the exit status is 4 unless that is the stopped item, or one that workers\n"
                "set aside, or one of theirs that you skipped or rejected. Workers run it afresh.",
     .examples = {"tabq retry", "tabq retry 3", "tabq retry --start"}});

}  // namespace tabq::cli::retry_verb
