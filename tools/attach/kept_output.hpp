/// Saves a program's screen and scrollback to a file, for `tabq tail` and the panel to read after it exits.
///
/// The file is also written during the run, on a thread of its own, as the runner may be killed.
#pragma once

#include <future>

#include "base/os/instant.hpp"
#include "run_record.hpp"
#include "tools/term/screen/emulator.hpp"

namespace tabq::attach {

/// Returns the last run's output if that may explain why work is unfinished, and otherwise "". Work is
/// unfinished if an item is `stopped`, or if items are queued and the last run failed.
std::string output_to_carry_over(Tab& tab, const RunRecord& runs);

class KeptOutput {
 public:
  /// Both arguments must outlive this object, and `runs` must not change before finish().
  KeptOutput(const RunRecord& runs, const term::Emulator& screen) : runs_(runs), screen_(screen) {}

  void on_output(Instant now);
  /// Starts a write if one is due, and returns the time for the next call. Never waits for the disk.
  Instant advance(Instant now);
  /// Writes the file for the last time. May throw a Failure.
  void finish(ExitStatus exit);

 private:
  [[nodiscard]] std::string frames(ExitStatus exit) const;

  const RunRecord& runs_;
  const term::Emulator& screen_;
  Instant due_;       ///< Starts in the past, so that the last run's file is replaced at once.
  Instant earliest_;  ///< No write starts before this.
  std::future<void> writing_;
};

}  // namespace tabq::attach
