/// Keeps the agent's output in the state directory, for `tabq tail` and the panel once the agent has gone.
///
/// The file is also written during the run, on a thread of its own, as the runner may be killed.
#pragma once

#include <future>

#include "base/os/instant.hpp"
#include "run_record.hpp"
#include "tools/term/screen/emulator.hpp"

namespace tabq::attach {

/// The last run's output, if it may explain why work is unfinished: an item is stopped, or items wait and the
/// agent did not end well.
std::string output_to_carry_over(Tab& tab, const RunRecord& runs);

class KeptOutput {
 public:
  /// Both must outlive this object, and `runs` must not change before finish().
  KeptOutput(const RunRecord& runs, const term::Emulator& screen) : runs_(runs), screen_(screen) {}

  void on_output(Instant now);
  /// Starts a write if one is due, and returns when to call it again. It never waits for the disk.
  Instant advance(Instant now);
  /// Writes the file for the last time. May throw a Failure.
  void finish(ExitStatus ending);

 private:
  [[nodiscard]] std::string frames(ExitStatus ending) const;

  const RunRecord& runs_;
  const term::Emulator& screen_;
  Instant due_;       ///< At once, to replace the last run's file.
  Instant earliest_;  ///< For the next write.
  std::future<void> writing_;
};

}  // namespace tabq::attach
