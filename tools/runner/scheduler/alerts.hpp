/// Decides which changes of a tab's status call for a notification, and reports each once. Does no I/O.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tabq/types.hpp"

namespace tabq::runner {

struct Alert {
  std::string_view event;  ///< Such as "stopped" or "drained".
  std::string message;     ///< Safe to print, like `fix`, which tells the user what to do.
  std::string fix;
  Id item = 0;
  std::optional<Outcome> outcome;  ///< Of an item that is set aside.
  /// When its cause began, if that may have been before the last update().
  std::optional<Time> since;
};

class Alerts {
 public:
  /// A `stopped` item or a Status::notice that is already in `initial` raises no alert.
  explicit Alerts(const Status& initial);

  /// Call just before the item is typed.
  void on_sending(const Item& item);
  /// Call when a worker has logged an item or set it aside. Returns the alert for the latter.
  std::optional<Alert> on_ended(const Turn& turn, std::string_view tab);
  /// Returns the alerts that are new since the last call. `notify_after` is that setting, or empty for off.
  /// `unreported` says that a call of on_ended() is still to come, so the queue has not drained.
  std::vector<Alert> update(const Status& status, std::optional<Millis> notify_after,
                            bool unreported = false);
  /// Returns how soon the present hold, or a worker's item, will have lasted `notify_after`, or nullopt if no
  /// alert will follow.
  [[nodiscard]] std::optional<Millis> due_in(const Status& status, std::optional<Millis> notify_after) const;

  static Alert stuck(const Dependent& item, std::string_view tab);

 private:
  void count_sent(const Attributes& attributes);
  [[nodiscard]] std::optional<Millis> hold_due_in(const Status& status, Millis notify_after) const;
  [[nodiscard]] std::optional<Millis> item_due_in(const Worker& worker, Millis notify_after) const;
  void add_old(const Status& status, Millis notify_after, std::vector<Alert>& alerts);

  std::optional<Time> last_start_;           ///< Of the items given to on_ended().
  std::set<std::pair<Id, Time>> old_items_;  ///< Workers' items that were reported as old, and their starts.
  bool sent_since_drain_ = false;            ///< A user's item was sent since the queue last drained.
  bool dialog_shown_ = false;
  Id stopped_item_ = 0;
  std::optional<Hold> hold_;
  std::string notice_;
  std::pair<std::optional<Hold>, Time> reported_old_;  ///< The last hold reported as old, and its start.
};

}  // namespace tabq::runner
