/// What is known of a shell's line editor without reading the screen. It does no I/O.
///
/// A background job can write behind the prompt, and a theme can draw a prompt that has no mark. The line is
/// empty all the same if the shell's last input was the Enter that started a command, or if it has had none.
#pragma once

#include <utility>

#include "shell_marks.hpp"

namespace tabq::runner {

class LineEditor {
 public:
  /// `marks` must outlive this object.
  explicit LineEditor(const ShellMarks& marks) : marks_(marks) {}

  /// An Enter was the last of the `written` bytes that the shell has been sent.
  void entered(std::uint64_t written) {
    // After two in a row, the next command to start may be the first one's.
    if (std::exchange(marks_at_enter_, marks_.count()) == marks_.count() || !at_prompt()) return;
    written_ = written;
    commands_ = marks_.commands() + 1;
  }

  [[nodiscard]] bool at_prompt() const { return marks_.keyed() && !marks_.in_command(); }
  [[nodiscard]] bool untouched(std::uint64_t written) const {
    return at_prompt() && !marks_.prefilled() && written == written_ && marks_.commands() >= commands_;
  }

 private:
  const ShellMarks& marks_;
  std::uint64_t marks_at_enter_ = 0;
  std::uint64_t written_ = 0;
  std::uint64_t commands_ = 0;  ///< The count once the last Enter has started its command.
};

}  // namespace tabq::runner
