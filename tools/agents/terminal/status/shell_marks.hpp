/// Tells the OSC 133 marks of this run's shell from those that a command prints, such as `cat` of a
/// recording. Marks A and B surround the prompt, C starts a command, and D ends it.
///
/// The shell adds `;tabq=KEY.PID.NUMBER` to its marks. KEY is random for each run. NUMBER, which may be
/// empty, is the same for a prompt and the command entered at it, and higher for the next prompt.
#pragma once

#include <cstdint>
#include <string>

#include "tools/term/screen/emulator.hpp"

namespace tabq::agents {

class ShellMarks final : public term::OscHandler {
 public:
  /// With an empty key, every mark is accepted.
  explicit ShellMarks(std::string key = {}) : key_(std::move(key)) {}

  /// Returns whether `mark`, the text after "133;", is the shell's own. Marks without the key are accepted
  /// until the first mark with the key, because a user's profile may never add the key.
  bool accept(std::string_view mark);
  /// Filters OSC 133 with accept(). Answers the OSC 7501 query, unless the program is a shell.
  bool on_osc(const term::Token& token, std::string& replies) override;
  /// Whether any mark has had the key, which only a shell set up by a profile adds.
  [[nodiscard]] bool is_shell() const override { return keyed_; }

  [[nodiscard]] bool in_command() const { return in_command_; }
  /// How many marks have been accepted, and how many commands have started.
  [[nodiscard]] std::uint64_t count() const { return count_; }
  [[nodiscard]] std::uint64_t commands() const { return commands_; }
  /// Whether the shell has announced that it will put text at its next prompt, as zsh does after `print -z`.
  [[nodiscard]] bool prefilled() const { return prefilled_; }

 private:
  bool is_current(std::string_view mark);

  std::string key_;
  std::string pid_;
  std::uint64_t number_ = 0;
  std::uint64_t count_ = 0;
  std::uint64_t commands_ = 0;
  bool keyed_ = false;
  bool in_command_ = false;
  bool prefilled_ = false;
};

}  // namespace tabq::agents
