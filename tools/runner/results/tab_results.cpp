#include "tab_results.hpp"

#include "base/text/fail.hpp"
#include "housekeeping.hpp"
#include "reject.hpp"
#include "tools/runner/recovery/recovery.hpp"

namespace tabq::runner {

TabResults::TabResults(Tab& of, Tell teller) : tab(of), tell(std::move(teller)), work(of.name()) {
  since = check_owner(tab, tell).value_or(Time());
  for (const auto& problem : recover(tab)) {
    tell(problem);
    recovered = false;
  }
  repository = recorded_repository(work);
  if (repository) branch.emplace(*repository, tab.name());
  complete_rejection(*this);
}

void TabResults::need_repository() const {
  if (repository) return;
  if (const auto root = work.repository()) {
    fail(Code::not_found, "the repository of tab \"{}\" is no longer at {}; run {} where it is now",
         tab.name(), *root, hint("work", tab.name(), "-- AGENT"));
  }
  fail(Code::not_found, "tab \"{}\" has no commits, as its items have not run in workspaces of `tabq work`",
       tab.name());
}

Fd TabResults::lock_branch() const {
  Instant tell_at = Instant::clock::now() + std::chrono::seconds(1);
  return work.lock_branch([&](Poller& poller, Instant deadline) {
    if (Instant::clock::now() >= tell_at) {
      tell("waiting for an item to land, or for another tabq to leave the branch");
      tell_at = no_deadline;
    }
    poller.wait(std::min(deadline, tell_at));
  });
}

git::Results TabResults::survey() { return branch ? branch->survey() : git::Results(); }

}  // namespace tabq::runner
