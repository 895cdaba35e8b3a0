/// Tells the OSC 133 marks of this run's shell from those that a command prints, as from a recorded session.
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
  /// With an empty key every mark counts.
  explicit ShellMarks(std::string key = {}) : key_(std::move(key)) {}

  /// Whether the mark counts. `mark` is what follows "133;". Marks with no key count until one has had it,
  /// as a user's own profile may add none.
  bool accept(std::string_view mark);
  /// Filters OSC 133 with accept(). Answers the OSC 7501 query, unless a shell's command has printed it.
  bool on_osc(const term::Token& token, std::string& replies) override;
  /// Whether a mark has had the key, which only a shell that a profile has set up adds.
  [[nodiscard]] bool is_shell() const override { return keyed_; }

  [[nodiscard]] bool in_command() const { return in_command_; }
  /// How many marks have counted, and how many commands have started.
  [[nodiscard]] std::uint64_t count() const { return count_; }
  [[nodiscard]] std::uint64_t commands() const { return commands_; }
  /// The shell has said that it will put text at its prompt by itself, as zsh does after `print -z`.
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
