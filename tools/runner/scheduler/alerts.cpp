#include "alerts.hpp"

#include <fmt/format.h>

#include <utility>

#include "tabq/dependency_tracker.hpp"

namespace tabq::runner {
namespace {

Id item_needing_user(const Status& status) {
  return status.outcome && !status.follow_up_at ? status.current : 0;
}

/// The hold alone does not tell, since `stopped` outranks `dialog`: an agent may open a menu at a usage
/// limit, which has also stopped the item.
bool shows_dialog(const Status& status) {
  if (status.owner_pid == 0) return false;
  return status.hold == Hold::dialog || (status.hold == Hold::booting && status.needs_person) ||
         status.screen == Screen::dialog || status.signal == Signal::blocked;
}

/// Whether a long hold deserves an alert: the agent is working, a person is needed, or the tab is booting,
/// paused or being edited while items wait.
bool alerts_when_old(const Status& status) {
  if (status.hold == Hold::working || status.needs_person) return true;
  const bool unplanned =
      status.hold == Hold::booting || status.hold == Hold::paused || status.hold == Hold::editing;
  return unplanned && status.items > status.parked;
}

}  // namespace

Alerts::Alerts(const Status& initial) : stopped_item_(item_needing_user(initial)), notice_(initial.notice) {}

void Alerts::on_sending(const Item& item) {
  stopped_item_ = 0;
  sent_since_drain_ |= !item.attributes.contains(tag::fallback) && !item.attributes.contains(tag::compact);
}

std::vector<Alert> Alerts::update(const Status& status, std::optional<Millis> notify_after) {
  std::vector<Alert> alerts;
  const auto becomes = [](auto& state, const auto& now) { return std::exchange(state, now) != now; };
  if (becomes(stopped_item_, item_needing_user(status)) && stopped_item_ != 0)
    alerts.push_back({"stopped", status.reason, status.fix, stopped_item_});
  if (becomes(dialog_shown_, shows_dialog(status)) && dialog_shown_)
    alerts.push_back({"dialog", "The agent is waiting for an answer.",
                      fmt::format("Answer it in its terminal, or through {}.", hint("attach", status.tab)),
                      status.current});
  if (becomes(hold_, status.hold) && (hold_ == Hold::question || hold_ == Hold::disk))
    alerts.push_back({name(*hold_), status.reason, status.fix});
  if (becomes(notice_, status.notice) && !notice_.empty())
    alerts.push_back({"paused", "The tab is paused. " + notice_,
                      status.hold == Hold::paused ? status.fix : "Run " + hint("resume", status.tab) + '.'});
  if (status.items == status.parked && std::exchange(sent_since_drain_, false))
    alerts.push_back({"drained", "The queue has drained."});
  if (const auto due = due_in(status, notify_after); due && *due <= Millis(0)) {
    reported_old_ = {status.hold, status.hold_since};
    const auto age = format_duration(std::chrono::floor<std::chrono::seconds>(status.hold_age));
    alerts.push_back(
        {"old", fmt::format("{} It has been so for {}.", status.reason, age), status.fix, status.current});
  }
  return alerts;
}

std::optional<Millis> Alerts::due_in(const Status& status, std::optional<Millis> notify_after) const {
  if (!notify_after || !alerts_when_old(status) || reported_old_ == std::pair(status.hold, status.hold_since))
    return {};
  return *notify_after - status.hold_age;
}

Alert Alerts::stuck(const Dependent& item, std::string_view tab) {
  auto [message, fix] = explain_stuck(item, tab);
  return {"stuck", std::move(message), std::move(fix), item.id};
}

}  // namespace tabq::runner
