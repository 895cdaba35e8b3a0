// tabq drop: deletes a tab.
#include <boost/algorithm/string/predicate.hpp>

#include "tabq/dependency_tracker.hpp"
#include "tools/cli/command_line/verb.hpp"
#include "tools/runner/awaited_commits/awaited_commits.hpp"
#include "tools/runner/results/housekeeping.hpp"

namespace tabq::cli::drop_verb {

constexpr Option force_option{"force", "", "Drop it even if it has items or unaccepted results"};

/// Makes every tab but `except` record the outcomes of the items that it waits for. Call before and after
/// dropping a tab, since the dropped tab's log is deleted, and a new tab of that name would reuse its ids.
void record_dependencies(std::string_view except) {
  constexpr Millis sync_time{2000};
  for (const auto& name : list_tabs().value()) {
    if (boost::iequals(name, except)) continue;
    auto tab = Tab::open(name, {.create = false, .spin = Spin::never});
    if (tab.ok() && runner::track_as_last_run(tab.value()).update().recorded)
      (void)tab.value().sync(sync_time);
  }
}

void run(const Args& args) {
  // A named tab is not opened, so that a damaged one can be dropped too.
  const auto named = named_tab(args);
  const std::string name = named ? *named : open_tab(args).name();
  check_name(name).value();
  runner::check_removable(name, args.has(force_option), note);
  record_dependencies(name);
  drop_tab(name, args.has(force_option)).value();
  record_dependencies(name);
  runner::remove_results(name, note);
}

const Registration verb(
    "drop", {Group::maintenance, 20}, run,
    {.summary = "Delete a tab, with its items, log, settings and workspaces",
     .options = {tab_option, force_option},
     .details =
         "Refused while an agent runs in the tab. Without --force, also refused if it has items or\n"
         "unaccepted commits; with it, those commits stay on a renamed branch. Work that did not land\n"
         "stays under refs/tabq/ for its 30 days.",
     .examples = {"tabq drop -t scratch --force"}});

}  // namespace tabq::cli::drop_verb
