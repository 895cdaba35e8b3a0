/// Follows the user's keys: tells a submit from other typing, and stands in for a missing screen rule.
#pragma once

#include <optional>
#include <string>

#include "base/os/instant.hpp"
#include "tools/agents/terminal/profiles/profile.hpp"
#include "tools/term/keys.hpp"

namespace tabq::agents {

class Typing {
 public:
  /// How long a key may take to show.
  static constexpr Millis echo_time{1000};

  explicit Typing(const Profile& profile) : profile_(profile) {}

  /// Takes a key on its way to the agent. `screen` is what it lands on: `dialog` too if the agent is blocked.
  Keys press(const term::Key& key, Screen screen, Instant now);
  /// The runner has submitted this text.
  void submitted(std::string_view text, Instant now);
  /// The runner has left text in the box.
  void abandoned(Instant now);
  /// Takes any picture of the input area that differs when its content does.
  void observe(const std::string& area, bool working, Instant now);
  /// A screen rule has found the box empty.
  void seen_empty(Instant now);

  /// Empty, draft or picker, going by the keys.
  [[nodiscard]] Screen inferred() const { return inferred_; }
  /// A key may have made a draft that a slow agent has yet to draw.
  [[nodiscard]] bool ahead_of_screen(Instant now) const { return maybe_text_ && now < drawn_at_; }
  /// When to call observe() again, even if nothing is drawn.
  [[nodiscard]] Instant deadline(Instant now) const;

 private:
  Keys enter(Screen screen, Instant now);
  void clear();

  const Profile& profile_;
  Screen inferred_ = Screen::empty;
  std::string line_;  ///< The start of what was typed, as far as the keys tell.
  bool after_backslash_ = false;
  Instant shown_at_;  ///< When the last key must have shown.
  bool maybe_text_ = false;
  Instant drawn_at_;  ///< When a draft that the last key made must have shown.
  std::optional<std::string> empty_area_;
};

}  // namespace tabq::agents
