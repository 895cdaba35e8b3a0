/// What is known of a shell's line editor without reading the screen. It does no I/O.
///
/// A background job can write behind the prompt, and a theme can draw a prompt that has no mark. The line is
/// empty all the same if the shell's last input was the Enter that started a command, or if it has had none.
#pragma once

#include <optional>

#include "base/os/instant.hpp"
#include "tabq/types.hpp"
#include "tools/agents/terminal/status/shell_marks.hpp"

namespace tabq::agents {

class LineEditor {
 public:
  /// A line editor starts to read just before it draws the prompt that has the marks.
  static constexpr Millis mark_time{1000};

  /// `marks` must outlive this object.
  explicit LineEditor(const ShellMarks& marks) : marks_(marks) {}

  /// An Enter was the last of the `written` bytes that the shell has been sent.
  void entered(std::uint64_t written);

  [[nodiscard]] bool at_prompt() const { return marks_.is_shell() && !marks_.in_command(); }
  [[nodiscard]] bool untouched(std::uint64_t written) const {
    return at_prompt() && !marks_.prefilled() && written == written_ && marks_.commands() >= commands_;
  }

  /// After `exec bash`, or in `read -e`, the shell waits for a person though no mark has ended its command.
  /// `reads` is whether its line editor has the terminal. Returns the signal to report, if that has changed.
  std::optional<Signal> advance(bool reads, Instant now);
  [[nodiscard]] Instant deadline() const { return blocked_ ? no_deadline : blocked_at_; }

 private:
  const ShellMarks& marks_;
  std::uint64_t marks_at_enter_ = 0;
  std::uint64_t written_ = 0;
  std::uint64_t commands_ = 0;  ///< The count once the last Enter has started its command.
  Instant blocked_at_ = no_deadline;
  bool blocked_ = false;
};

}  // namespace tabq::agents
