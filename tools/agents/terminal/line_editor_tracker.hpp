/// Infers the state of a shell's line editor from its OSC 133 marks and its input, without the screen.
///
/// The screen can mislead: a background job may write after the prompt, and a theme may draw a prompt with no
/// mark. The line is still empty if the shell's last input was the Enter that started a command, or if it has
/// had no input.
#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include "base/os/instant.hpp"
#include "tabq/types.hpp"
#include "tools/agents/terminal/status/shell_marks.hpp"

namespace tabq::agents {

class LineEditorTracker {
 public:
  /// How long to wait for a prompt's marks, which are drawn just after the line editor starts to read.
  static constexpr Millis mark_time{1000};

  /// `marks` must outlive this object.
  explicit LineEditorTracker(const ShellMarks& marks) : marks_(marks) {}

  /// `input_bytes` counts all that the shell has been sent, up to and including this Enter.
  void on_enter(std::uint64_t input_bytes) {
    // After two Enters with no OSC 133 mark between them, the next command may belong to the first.
    if (std::exchange(marks_at_enter_, marks_.count()) == marks_.count() || !at_prompt()) return;
    input_bytes_ = input_bytes;
    commands_ = marks_.commands() + 1;
  }

  [[nodiscard]] bool at_prompt() const { return marks_.is_shell() && !marks_.in_command(); }
  [[nodiscard]] bool known_empty(std::uint64_t input_bytes) const {
    return at_prompt() && !marks_.prefilled() && input_bytes == input_bytes_ &&
           marks_.commands() >= commands_;
  }

  /// Returns `blocked` when the line editor starts `reading` in the middle of a command, as after `exec bash`
  /// or in `read -e`, and `working` when the reading stops. Otherwise returns nullopt.
  std::optional<Signal> advance(bool reading, Instant now) {
    blocked_at_ = reading && marks_.in_command() ? std::min(blocked_at_, now + mark_time) : no_deadline;
    const bool blocked = now >= blocked_at_;
    if (std::exchange(blocked_, blocked) == blocked || !marks_.in_command()) return {};
    return blocked ? Signal::blocked : Signal::working;
  }
  [[nodiscard]] Instant deadline() const { return blocked_ ? no_deadline : blocked_at_; }

 private:
  const ShellMarks& marks_;
  std::uint64_t marks_at_enter_ = 0;
  std::uint64_t input_bytes_ = 0;  ///< At the last Enter that was typed at a prompt.
  std::uint64_t commands_ = 0;  ///< What marks_.commands() will be once that Enter has started its command.
  Instant blocked_at_ = no_deadline;
  bool blocked_ = false;
};

}  // namespace tabq::agents
