/// Decides which changes of a tab's status call for a notification, and reports each once. Does no I/O.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tabq/types.hpp"

namespace tabq::runner {

struct Alert {
  std::string_view event;  ///< Such as "stopped" or "drained".
  std::string message;     ///< Safe to print, like `fix`, which tells the user what to do.
  std::string fix;
  Id item = 0;
};

class Alerts {
 public:
  /// A `stopped` item or a Status::notice that is already in `initial` raises no alert.
  explicit Alerts(const Status& initial);

  /// Call just before the item is typed.
  void on_sending(const Item& item);
  /// Returns the alerts that are new since the last call. `notify_after` is that setting, or empty for off.
  std::vector<Alert> update(const Status& status, std::optional<Millis> notify_after);
  /// Returns how soon the present hold will have lasted `notify_after`, or nullopt if no alert will follow.
  [[nodiscard]] std::optional<Millis> due_in(const Status& status, std::optional<Millis> notify_after) const;

  static Alert stuck(const Dependent& item, std::string_view tab);

 private:
  bool sent_since_drain_ = false;  ///< A user's item was sent since the queue last drained.
  bool dialog_shown_ = false;
  Id stopped_item_ = 0;
  std::optional<Hold> hold_;
  std::string notice_;
  std::pair<std::optional<Hold>, Time> reported_old_;  ///< The last hold reported as old, and its start.
};

}  // namespace tabq::runner
