#include "alerts.hpp"

#include <fmt/format.h>

#include <utility>

#include "tabq/dependency_tracker.hpp"
#include "tabq/work.hpp"

namespace tabq::runner {
namespace {

Id item_needing_user(const Status& status) {
  return status.outcome && !status.follow_up_at ? status.current : 0;
}

/// The hold alone does not tell, since `stopped` outranks `dialog`: an agent may open a menu at a usage
/// limit, which has also stopped the item. A worker tells of its own questions.
bool shows_dialog(const Status& status) {
  if (status.owner_pid == 0) return false;
  return status.hold == Hold::dialog || (status.hold == Hold::booting && status.needs_person) ||
         status.screen == Screen::dialog || status.signal == Signal::blocked;
}

/// Whether a long hold deserves an alert: the agent is working, a person is needed, or the tab is booting,
/// paused or being edited while items wait.
bool alerts_when_old(const Status& status) {
  // Workers keep the hold `working` from one item to the next, so each item is timed instead.
  if (!status.workers.empty() && status.hold == Hold::working) return false;
  if (status.hold == Hold::working || status.needs_person) return true;
  const bool unplanned =
      status.hold == Hold::booting || status.hold == Hold::paused || status.hold == Hold::editing;
  return unplanned && status.items > status.parked;
}

}  // namespace

Alerts::Alerts(const Status& initial) : stopped_item_(item_needing_user(initial)), notice_(initial.notice) {}

void Alerts::on_sending(const Item& item) {
  stopped_item_ = 0;
  count_sent(item.attributes);
}

void Alerts::count_sent(const Attributes& attributes) {
  sent_since_drain_ |= !attributes.contains(tag::fallback) && !attributes.contains(tag::compact);
}

std::optional<Alert> Alerts::on_ended(const Turn& turn, std::string_view tab) {
  count_sent(turn.attributes);
  last_start_ = std::max(last_start_.value_or(turn.started_at), turn.started_at);
  if (turn.outcome == Outcome::ok || turn.outcome == Outcome::dropped) return {};
  const std::string id = std::to_string(turn.id);
  const std::string why = brief_detail(turn.outcome, turn.detail);
  return Alert{"stopped",
               fmt::format("Item {} is set aside as {}{}.", id, name(turn.outcome),
                           why.empty() ? "" : " (" + why + ")"),
               fmt::format("See {}. Then run {}, or {}.", hint("review", tab), hint("retry", tab, id),
                           hint("skip", tab, id)),
               turn.id, turn.outcome};
}

std::vector<Alert> Alerts::update(const Status& status, std::optional<Millis> notify_after, bool unreported) {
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
  if (status.items == status.parked && !unreported && std::exchange(sent_since_drain_, false))
    alerts.push_back({.event = "drained", .message = "The queue has drained.", .since = last_start_});
  if (notify_after) add_old(status, *notify_after, alerts);
  return alerts;
}

void Alerts::add_old(const Status& status, Millis notify_after, std::vector<Alert>& alerts) {
  const auto is_due = [](std::optional<Millis> due) { return due && *due <= Millis(0); };
  const auto seconds = [](Millis age) {
    return format_duration(std::chrono::floor<std::chrono::seconds>(age));
  };
  if (is_due(hold_due_in(status, notify_after))) {
    reported_old_ = {status.hold, status.hold_since};
    alerts.push_back({"old",
                      fmt::format("{} It has been so for {}.", status.reason, seconds(status.hold_age)),
                      status.fix,
                      status.current,
                      {},
                      status.hold_since});
  }
  std::set<std::pair<Id, Time>> old_items;
  for (const Worker& worker : status.workers) {
    const bool due = is_due(item_due_in(worker, notify_after));
    if (due || old_items_.contains({worker.item, worker.since})) old_items.emplace(worker.item, worker.since);
    if (!due) continue;
    const std::string id = std::to_string(worker.item);
    alerts.push_back({"old",
                      fmt::format("A worker has had item {} for {}, and is {}.", id,
                                  seconds(clock::utc() - worker.since), name(worker.activity)),
                      fmt::format("See {}, or end it with {}.", hint("tail", status.tab, id),
                                  hint("cancel", status.tab, id)),
                      worker.item,
                      {},
                      worker.since});
  }
  old_items_ = std::move(old_items);
}

std::optional<Millis> Alerts::due_in(const Status& status, std::optional<Millis> notify_after) const {
  if (!notify_after) return {};
  auto soonest = hold_due_in(status, *notify_after);
  for (const Worker& worker : status.workers) {
    if (const auto due = item_due_in(worker, *notify_after)) soonest = std::min(soonest.value_or(*due), *due);
  }
  return soonest;
}

std::optional<Millis> Alerts::hold_due_in(const Status& status, Millis notify_after) const {
  if (!alerts_when_old(status) || reported_old_ == std::pair(status.hold, status.hold_since)) return {};
  return notify_after - status.hold_age;
}

std::optional<Millis> Alerts::item_due_in(const Worker& worker, Millis notify_after) const {
  if (worker.item == 0 || old_items_.contains({worker.item, worker.since})) return {};
  return worker.since + notify_after - clock::utc();
}

Alert Alerts::stuck(const Dependent& item, std::string_view tab) {
  auto [message, fix] = explain_stuck(item, tab);
  return {"stuck", std::move(message), std::move(fix), item.id};
}

}  // namespace tabq::runner
