/// What the runner does for a tab that nobody watches: it takes each item through its dependency, its
/// condition and its check, waits out limits, and sends notifications. Only the link's thread calls it.
#pragma once

#include "gates.hpp"
#include "needs.hpp"
#include "notifier.hpp"

namespace tabq::runner {

class Shift {
 public:
  static constexpr Millis retry_time{1000};

  Shift(Tab& tab, Notifier::Show show, const Wake& wake);

  /// Call it at each look at the tab.
  void tend(const Status& status);
  /// Call it after tend(), between deliveries. The item's data is what to type, and it is not synced yet.
  /// While a condition runs there is no item, though the tab has an active one.
  std::optional<Item> take(const Status& status);
  /// After those: how soon to look again, if time alone can bring a change.
  [[nodiscard]] std::optional<Millis> wait() const { return wait_; }
  /// Look again when any of these is readable, or when `wake` is called.
  [[nodiscard]] std::vector<int> fds() const { return needs_.fds(); }

  /// The user or the agent did something that next() has not weighed.
  void disturb() { disturbed_ = true; }
  /// The item from take() is about to get its Enter.
  void sent(Id id) { gates_.record(id, step_); }
  /// Gives the tab up. An item that was not typed is queued again.
  void end();

 private:
  void look_within(std::optional<Millis> time);
  void meet_needs(const Status& status);
  void await_reset(const Status& status);
  void claim();
  /// Whether the claimed item's condition lets it be typed. If it never will be, it is no longer claimed.
  bool admit(const Status& status);

  Tab& tab_;
  Gates gates_;
  Needs needs_;
  Notifier notifier_;
  std::optional<Millis> wait_;

  std::optional<Next> claimed_;
  bool disturbed_ = false;  ///< Since the claim.
  tabq::Step step_ = tabq::Step::prompt;
  /// The follow-up as it was left when this message of a limit had been read.
  std::pair<std::optional<Time>, std::string> reset_;
};

}  // namespace tabq::runner
