/// Makes one stream of signals out of all that an agent tells: in its output, by its hooks, or by silence.
#pragma once

#include "hook_server.hpp"
#include "limit_dialog.hpp"
#include "quick_turns.hpp"
#include "quiet.hpp"
#include "stale_title.hpp"
#include "tools/agents/terminal/outcome/endings.hpp"

namespace tabq::agents {

class StatusTracker {
 public:
  struct Scene {
    bool started = false;  ///< The ring has seen the active item's turn start.
    bool empty_box = false;
    bool typing = false;
  };

  /// All three must outlive this object.
  StatusTracker(const Profile& profile, const term::Emulator& screen, SessionReader& sessions);

  /// Takes the payload of an OSC sequence.
  void on_osc(std::string_view payload, Instant now);
  void on_hook(const HookEvent& event, Instant now);
  void on_user_submit();
  void on_item_submit(std::string_view text, Instant now);
  void advance(const Scene& scene, Instant now);
  /// The agent will draw no more.
  void flush(Instant now) { pass(endings_.flush(now)); }

  /// What to report, after any of the above.
  std::vector<StatusReport> take_reports() { return std::exchange(reports_, {}); }
  /// As Endings::take_prompt().
  std::optional<std::string> take_prompt() { return endings_.take_prompt(); }
  [[nodiscard]] Instant deadline() const;
  /// The last signal of the profile's own source, and how many it has given.
  [[nodiscard]] std::optional<Signal> signal() const { return signal_; }
  [[nodiscard]] std::uint64_t signal_count() const { return count_; }

 private:
  void hear(const StatusReport& said, Instant now);
  void pass(const std::vector<StatusReport>& reports);

  const Profile::Status& rules_;
  const term::Emulator& screen_;
  StatusParser parser_;
  QuickTurns quick_turns_;
  Quiet quiet_;
  StaleTitle stale_title_;
  Endings endings_;
  LimitDialog limit_dialog_;
  std::vector<StatusReport> reports_;
  std::optional<Signal> signal_;
  std::uint64_t count_ = 0;
};

}  // namespace tabq::agents
