// tabq drop: deletes a tab.
#include <boost/algorithm/string/predicate.hpp>

#include "tabq/dependency_tracker.hpp"
#include "tools/cli/command_line/verb.hpp"

namespace tabq::cli::drop_verb {

constexpr Option force_option{"force", "", "Drop it even if it has items"};

/// Makes every tab but `except` record the outcomes of the items that it waits for. Call before and after
/// dropping a tab, since the dropped tab's log is deleted, and a new tab of that name would reuse its ids.
void record_dependencies(std::string_view except) {
  constexpr Millis sync_time{2000};
  for (const auto& name : list_tabs().value()) {
    if (boost::iequals(name, except)) continue;
    auto tab = Tab::open(name, {.create = false, .spin = Spin::never});
    if (tab.ok() && DependencyTracker(tab.value()).update().recorded) (void)tab.value().sync(sync_time);
  }
}

void run(const Args& args) {
  // A named tab is not opened, so that a damaged one can be dropped too.
  const auto named = named_tab(args);
  const std::string name = named ? *named : open_tab(args).name();
  check_name(name).value();
  record_dependencies(name);
  drop_tab(name, args.has(force_option)).value();
  record_dependencies(name);
}

const Registration verb(
    "drop", {Group::maintenance, 20}, run,
    {.summary = "Delete a tab, with its items, log and settings",
     .options = {tab_option, force_option},
     .details = "Refused while an agent runs in the tab, or if it has items and --force is not given.",
     .examples = {"tabq drop -t scratch --force"}});

}  // namespace tabq::cli::drop_verb
