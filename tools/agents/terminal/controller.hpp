/// Turns the agent's output, its hooks and the user's keys into SessionEvents, and carries out deliveries.
/// Everything that the agent reads is written here, so that keys and items never interleave.
///
/// "The box" is the agent's input area, as the profile's `box` rules find it on the emulated screen.
#pragma once

#include "delivery.hpp"
#include "key_tracker.hpp"
#include "launch.hpp"
#include "line_editor_tracker.hpp"
#include "tools/agents/events.hpp"
#include "tools/agents/terminal/screen_rules/screen_rules.hpp"
#include "tools/agents/terminal/status/status_tracker.hpp"
#include "tools/attach/viewer_session.hpp"

namespace tabq::agents {

class Controller final : public attach::ViewedProgram {
 public:
  /// `profile`, `process` and `launch` must outlive this object.
  Controller(const Profile& profile, PtyProcess& process, Launch& launch, EventHandler emit);

  void prepend_scrollback(std::string_view lines) { emulator_.prepend_scrollback(lines); }
  /// With `headless`, no real terminal will answer the agent's queries, so the emulator does.
  void on_output(std::string_view bytes, bool headless, Instant now);
  void on_keys(const std::vector<term::Key>& keys, Instant now) override;
  void on_hook(const HookEvent& event, Instant now);
  /// Pass false when the agent has been suspended or has exited, and true when it is continued.
  void set_running(bool running, Instant now);
  /// Call before the agent is killed, so that no later status counts as a turn's outcome.
  void on_terminating(Instant now);
  void resize(term::Size size);
  /// From now on a denied tool is a ToolDenied event, and no reason for a turn to fail.
  void report_denials() { status_.collect_denials(); }
  /// Whether the agent has got as far as a status and an empty input box.
  [[nodiscard]] bool was_ready() const { return was_ready_; }

  // As in AgentSession.
  void send(Item item, Instant now);
  void on_check_result(std::optional<Hold> obstacle) { delivery_.on_check_result(obstacle); }
  void cancel(Instant now) { perform(delivery_.cancel(), now); }
  void on_tab_status(const Status& status) { tab_status_ = status; }

  /// Does the work that is due. Call after any of the above, and again at the returned time.
  Instant advance(Instant now);

  [[nodiscard]] const term::Emulator& screen() const override { return emulator_; }
  [[nodiscard]] std::string explain_screen() const override { return explain(profile_, verdict_, emulator_); }

 private:
  void forward(const std::vector<term::Key>& keys, Instant now);
  void verify_prompt(const std::string& received);
  void detect_switch(Instant now);
  void pause_for_switch(Instant now);
  void report_conversation(Instant now);
  void report_status();
  void report_unmarked_prompt(Instant now);
  void report_screen();
  void classify(Instant now);
  void classify_shell();
  void perform(const std::vector<DeliveryStep>& steps, Instant now);
  [[nodiscard]] Observation observe(Instant now) const;
  [[nodiscard]] Instant screen_stable_at() const;
  [[nodiscard]] bool line_editor_active() const;
  [[nodiscard]] bool working() const;
  [[nodiscard]] bool blocked() const;
  [[nodiscard]] bool at_dialog() const { return blocked() || verdict_.screen == Screen::dialog; }

  const Profile& profile_;
  PtyProcess& process_;
  SessionFiles& session_files_;
  const EventHandler emit_;
  ShellMarks shell_marks_;
  term::Emulator emulator_;
  StatusTracker status_;
  KeyTracker keys_;
  LineEditorTracker line_editor_;
  Delivery delivery_;

  Status tab_status_;
  ScreenVerdict verdict_;
  ScreenReport reported_{Screen::unknown};
  bool prompt_unverified_ = false;  ///< The agent has not yet said what text it got for the submitted item.
  bool running_ = true;
  bool terminating_ = false;
  bool was_ready_ = false;

  std::optional<Instant> unclassified_since_;  ///< When output first came after the last classify().
  Instant last_output_at_;

  std::vector<term::Key> deferred_keys_;  ///< Typed during a delivery, and not yet passed to the agent.
  bool user_pasting_ = false;
  bool typed_since_paste_ = false;
};

}  // namespace tabq::agents
