// tabq wait: blocks until the queue or one item is done, or cannot go on.
#include <poll.h>

#include "end_of_tab.hpp"
#include "tabq/dependency_tracker.hpp"
#include "timeouts.hpp"
#include "tools/cli/command_line/verb.hpp"
#include "tools/cli_common/times.hpp"

namespace tabq::cli::wait_verb {

using namespace std::chrono_literals;

constexpr Option timeout_option{"timeout", "DURATION", "Give up after this long, with exit status 3"};

/// Like end_of_tab(), for one item. What it waits for is examined only with `examine`, as that may be a long
/// chain.
std::optional<Exit> end_of_item(Id id, Tab& tab, const Status& status, DependencyTracker& dependencies,
                                bool examine) {
  const ItemLocation item = dependencies.locate(id).value();
  const std::string subject = fmt::format("item {} of tab {}", id, in_quotes(status.tab));
  if (item.outcome == Outcome::ok || item.outcome == Outcome::dropped) return Exit::done;
  if (item.outcome) return give_up(fmt::format("{} was logged as {}", subject, name(*item.outcome)));
  if (!item.state)
    return give_up(subject + " is not in its queue or its log: it was removed, or never existed");
  if (item.set_aside) {
    // It may have been retried just now.
    const auto stored = tab.item(item.id);
    if (!stored.ok() || !stored.value().outcome) return {};
    return give_up(fmt::format("{} is set aside as {}. See {}.", subject, name(*stored.value().outcome),
                               hint("show", status.tab, std::to_string(item.id))));
  }
  if (status.current == item.id && needs_retry(status)) return give_up(status.reason + ' ' + status.fix);
  if (!examine) return {};
  const auto outlook = dependencies.outlook(item.id);
  return outlook.blocked != 0 ? std::optional(give_up(outlook.reason)) : std::nullopt;
}

Exit run(const Args& args) {
  const Deadline deadline(args.duration(timeout_option).value_or(forever));
  const bool one_item = !args.operands.empty();
  const Id id = one_item ? args.id() : 0;
  auto tab = open_tab(args);
  if (hub_tabs() != nullptr) hub_tabs()->follow();
  auto changes = tab.watch().value();
  // Follow --after here too, as the tab may have no runner to notice that a dependency has failed.
  DependencyTracker dependencies(tab);
  for (std::size_t set_aside = 0;;) {
    changes.clear();
    const auto progress = dependencies.update();
    if (progress.recorded) (void)tab.sync(1s);
    const auto status = tab.status().value();
    const bool examine = std::exchange(set_aside, status.set_aside) != status.set_aside || progress.scanned ||
                         nothing_runs(status, dependencies);
    if (const auto exit =
            one_item ? end_of_item(id, tab, status, dependencies, examine) : end_of_tab(status, dependencies))
      return *exit;
    if (deadline.passed()) {
      note(fmt::format("timed out with {} unfinished in tab {}. {}",
                       one_item ? fmt::format("item {}", id) : std::to_string(status.items - status.parked),
                       in_quotes(status.tab), with_local_times(status.reason)));
      return Exit::empty;
    }
    std::vector<pollfd> fds{{changes.fd(), POLLIN}};
    for (const int fd : dependencies.fds()) fds.push_back({fd, POLLIN});
    const Millis limit = std::min({deadline.left(), max_sleep(status), progress.recheck.value_or(1h)});
    poll(fds.data(), fds.size(), static_cast<int>(limit.count()));
  }
}

const Registration verb(
    "wait", {Group::scripts, 10}, run,
    {.summary = "Wait until every item is finished or parked, or until one has ended",
     .operands = {"[ID]", 0, 1},
     .options = {tab_option, timeout_option},
     .details =
         "Exits 1 as soon as an item stops, unless tabq will continue it, as after a usage limit.\n"
         "Also exits 1 if an item waits for another that can no longer end ok; with workers or\n"
         "consumers, only once no other item can run. Exits 1 if it ends with an item set aside, as it\n"
         "does when all that are left wait for items that are set aside or rejected, or tabq has paused\n"
         "the tab. A job that is claimed, or waits for a retry, is not finished.\n"
         "With an ID, exits 0 once that item has ended ok, was acked or was dropped by its --if, now or\n"
         "earlier. Exits 1 if it stops, or if it or one that it awaits is set aside, skipped, rejected or\n"
         "removed.",
     .examples = {"tabq wait --timeout 2h && git push", R"-(tabq wait "$(tabq add 'fix the build')")-"},
     .hub = OnHub::acts});

}  // namespace tabq::cli::wait_verb
