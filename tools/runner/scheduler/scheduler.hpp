/// Decides what the runner sends next. Takes each item through its --after, --if and --check, waits for usage
/// limits to reset, and sends notifications. Knows nothing of the agent, and is not thread-safe.
///
/// Each time that the tab changes, call update(), then take() unless a delivery is under way, and then sleep
/// until one of fds() is readable, `wake` is called, or next_update() has passed.
#pragma once

#include "item_commands.hpp"
#include "notifier.hpp"
#include "tabq/dependency_tracker.hpp"

namespace tabq::runner {

class Scheduler {
 public:
  /// How long to wait before repeating a call on the tab that failed.
  static constexpr Millis retry_time{1000};

  Scheduler(Tab& tab, Notifier::Show show, const Wake& wake);

  void update(const Status& status);
  /// Returns the item to deliver, with the text to send as its `data`. The caller must sync the tab before
  /// sending. Returns nullopt during a hold, and while the active item's --if command runs.
  std::optional<Item> take(const Status& status);
  /// Returns how soon to call update() again, or nullopt if only a change of the tab calls for that.
  [[nodiscard]] std::optional<Millis> next_update() const { return next_update_; }
  [[nodiscard]] std::vector<int> fds() const { return dependencies_.fds(); }

  /// Call when the user or the agent acts. An item whose --if is running then goes back to the queue.
  void on_activity() { activity_since_claim_ = true; }
  /// Call just before the item from take() is submitted.
  void on_sent(Id id) { commands_.record_step(id, step_); }
  /// Gives up the ownership of the tab. An item that was claimed but not sent is queued again.
  void end();

 private:
  void update_within(std::optional<Millis> time);
  void update_dependencies(const Status& status);
  void schedule_limit_reset(const Status& status);
  void claim();
  bool condition_passed(const Status& status);

  Tab& tab_;
  ItemCommands commands_;
  DependencyTracker dependencies_;
  Notifier notifier_;
  std::optional<Millis> next_update_;

  std::optional<Next> claimed_;
  bool activity_since_claim_ = false;
  Step step_ = Step::prompt;
  /// The time last passed to Tab::follow_up() for a usage limit, and the agent's message that named it.
  std::pair<std::optional<Time>, std::string> scheduled_reset_;
};

}  // namespace tabq::runner
