/// Follows the user's keys, to tell a submitted prompt from other typing, and to infer what the agent's input
/// box contains when the profile has no screen rule or the screen lags behind.
#pragma once

#include <optional>
#include <string>

#include "base/os/instant.hpp"
#include "tools/agents/terminal/profiles/profile.hpp"
#include "tools/term/keys.hpp"

namespace tabq::agents {

class KeyTracker {
 public:
  /// For this long after a key, the screen may not show its effect yet.
  static constexpr Millis echo_time{1000};

  explicit KeyTracker(const Profile& profile) : profile_(profile) {}

  /// Returns what a key means. `screen` is what the agent shows; pass `dialog` while the agent is blocked.
  Keys on_key(const term::Key& key, Screen screen, Instant now);
  /// Notes that Enter has been sent after `text`.
  void on_submit(std::string_view text, Instant now);
  /// Notes that a failed delivery has left its text in the box.
  void on_abandoned_text(Instant now);
  /// Ends a draft if the box looks as it last did when empty. `snapshot` is any string that changes with the
  /// box's content.
  void observe(const std::string& snapshot, bool working, Instant now);
  /// Notes that a screen rule has found the box empty.
  void on_empty_box(Instant now);

  /// Returns empty, draft or picker.
  [[nodiscard]] Screen inferred() const { return inferred_; }
  /// Whether a recent key may have made a draft that a slow agent has not drawn yet.
  [[nodiscard]] bool draft_may_appear(Instant now) const { return maybe_text_ && now < draft_drawn_by_; }
  /// When to call observe() again, even if nothing is drawn.
  [[nodiscard]] Instant deadline(Instant now) const;

 private:
  Keys on_enter(Screen screen, Instant now);
  void clear();

  const Profile& profile_;
  Screen inferred_ = Screen::empty;
  std::string line_;  ///< The start of what was typed, ignoring cursor movement.
  bool after_backslash_ = false;
  bool maybe_text_ = false;
  Instant echoed_by_;       ///< The last key's time, plus echo_time.
  Instant draft_drawn_by_;  ///< The time of the last key that may have added text, plus box.echo.
  std::optional<std::string> empty_snapshot_;
};

}  // namespace tabq::agents
