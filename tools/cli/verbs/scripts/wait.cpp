// tabq wait: blocks until the queue is done, or cannot go on.
#include <poll.h>

#include "tabq/dependency_tracker.hpp"
#include "timeouts.hpp"
#include "tools/cli/command_line/verb.hpp"
#include "tools/cli_common/times.hpp"

namespace tabq::cli::wait_verb {

using namespace std::chrono_literals;

constexpr Option timeout_option{"timeout", "DURATION", "Give up after this long, with exit status 3"};

Exit run(const Args& args) {
  const Deadline deadline(args.duration(timeout_option).value_or(forever));
  auto tab = open_tab(args);
  auto changes = tab.watch().value();
  // Follow --after here too, as the tab may have no runner to notice that a dependency has failed.
  DependencyTracker dependencies(tab);
  for (;;) {
    changes.clear();
    const auto progress = dependencies.update();
    if (progress.recorded) (void)tab.sync(1s);
    const auto status = tab.status().value();
    if (status.items == status.parked) return Exit::done;
    if (status.hold == Hold::stopped && !status.follow_up_at) {
      note(status.reason + ' ' + status.fix);
      return Exit::failed;
    }
    if (const auto& item = dependencies.first_stuck()) {
      const auto [reason, fix] = explain_stuck(*item, status.tab);
      note(fmt::format("{} {}", reason, fix));
      return Exit::failed;
    }
    if (deadline.passed()) {
      note("timed out with " + std::to_string(status.items - status.parked) + " unfinished in tab " +
           in_quotes(status.tab) + ". " + with_local_times(status.reason));
      return Exit::empty;
    }
    std::vector<pollfd> fds{{changes.fd(), POLLIN}};
    for (const int fd : dependencies.fds()) fds.push_back({fd, POLLIN});
    const Millis limit =
        std::min({deadline.left(), max_sleep(status), Millis(progress.unfinished ? 1s : 1h)});
    poll(fds.data(), fds.size(), static_cast<int>(limit.count()));
  }
}

const Registration verb(
    "wait", {Group::scripts, 10}, run,
    {.summary = "Wait until every item is finished or parked",
     .options = {tab_option, timeout_option},
     .details = "Exits 1 as soon as an item stops, unless tabq will continue it, as after a usage limit.\n"
                "Also exits 1 if an item waits for another that can no longer end ok.",
     .examples = {"tabq wait --timeout 2h && git push"}});

}  // namespace tabq::cli::wait_verb
