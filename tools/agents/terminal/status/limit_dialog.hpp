/// Mends the status of an agent that meets a limit with a dialog, and says all the while that it is working.
///
/// Gemini CLI does so for a spent quota. The dialog is reported as a limit and then as blocked, so that
/// nothing is typed until it is known whether the user has had the agent go on.
#pragma once

#include "base/os/instant.hpp"
#include "status_parser.hpp"
#include "tools/term/screen/emulator.hpp"

namespace tabq::agents {

class LimitDialog {
 public:
  /// An agent that was told to stop has said so by then.
  static constexpr Millis answer_time{2000};

  /// Both must outlive this object.
  LimitDialog(const Profile& profile, const term::Emulator& screen) : profile_(profile), screen_(screen) {}

  /// These return what to report. `working`: the agent's last word is that it works.
  std::vector<StatusReport> advance(bool working, Instant now);
  std::vector<StatusReport> pass(const StatusReport& said);
  [[nodiscard]] Instant deadline() const { return deadline_; }

 private:
  const Profile& profile_;
  const term::Emulator& screen_;
  bool reported_ = false;
  Instant deadline_ = no_deadline;
};

}  // namespace tabq::agents
