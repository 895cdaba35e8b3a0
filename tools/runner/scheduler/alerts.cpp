#include "alerts.hpp"

#include <fmt/format.h>

#include <utility>

#include "tabq/text.hpp"

namespace tabq::runner {
namespace {

Id stopped_for_good(const Status& status) {
  return status.outcome && !status.follow_up_at ? status.current : 0;
}

/// Another hold may come before `dialog`, as when a limit's menu opens over a stopped item.
bool shows_dialog(const Status& status) {
  if (status.owner_pid == 0) return false;
  return status.hold == Hold::dialog || (status.hold == Hold::booting && status.needs_person) ||
         status.screen == Screen::dialog || status.signal == Signal::blocked;
}

/// A wait that was asked for is no cause for worry, and nor is a hold with nothing behind it.
bool can_grow_old(const Status& status) {
  if (status.hold == Hold::working || status.needs_person) return true;
  const bool unplanned =
      status.hold == Hold::booting || status.hold == Hold::paused || status.hold == Hold::editing;
  return unplanned && status.items > status.parked;
}

}  // namespace

Alerts::Alerts(const Status& found) : stopped_(stopped_for_good(found)), notice_(found.notice) {}

void Alerts::sending(const Item& item) {
  stopped_ = 0;
  worked_ |= !item.attributes.contains(tag::fallback) && !item.attributes.contains(tag::compact);
}

std::vector<Alert> Alerts::update(const Status& status, std::optional<Millis> old) {
  std::vector<Alert> alerts;
  const auto becomes = [](auto& state, const auto& now) { return std::exchange(state, now) != now; };
  if (becomes(stopped_, stopped_for_good(status)) && stopped_ != 0)
    alerts.push_back({"stopped", status.reason, status.fix, stopped_});
  if (becomes(dialog_, shows_dialog(status)) && dialog_)
    alerts.push_back({"dialog", "The agent is waiting for an answer.",
                      fmt::format("Answer it in its terminal, or through {}.", hint("attach", status.tab)),
                      status.current});
  if (becomes(hold_, status.hold) && (hold_ == Hold::question || hold_ == Hold::disk))
    alerts.push_back({name(*hold_), status.reason, status.fix});
  if (becomes(notice_, status.notice) && !notice_.empty())
    alerts.push_back({"paused", "The tab is paused. " + notice_,
                      status.hold == Hold::paused ? status.fix : "Run " + hint("resume", status.tab) + '.'});
  if (status.items == status.parked && std::exchange(worked_, false))
    alerts.push_back({"drained", "The queue has drained."});
  if (const auto due = due_in(status, old); due && *due <= Millis(0)) {
    told_old_ = {status.hold, status.hold_since};
    const auto age = format_duration(std::chrono::floor<std::chrono::seconds>(status.hold_age));
    alerts.push_back(
        {"old", fmt::format("{} It has been so for {}.", status.reason, age), status.fix, status.current});
  }
  return alerts;
}

std::optional<Millis> Alerts::due_in(const Status& status, std::optional<Millis> old) const {
  if (!old || !can_grow_old(status) || told_old_ == std::pair(status.hold, status.hold_since)) return {};
  return *old - status.hold_age;
}

Alert Alerts::hopeless(const Dependent& item, std::string_view tab) {
  return {"stuck",
          fmt::format("Item {} waits in vain for {}: {}.", item.id, printable(item.after),
                      printable(item.failure)),
          fmt::format("Remove it with {}.", hint("rm", tab, std::to_string(item.id))), item.id};
}

}  // namespace tabq::runner
