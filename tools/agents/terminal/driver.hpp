/// Stands between the keys, the agent and the ring: reports what it sees, and is the only thing that types.
#pragma once

#include <array>

#include "agent.hpp"
#include "delivery.hpp"
#include "line_editor.hpp"
#include "plan.hpp"
#include "tools/agents/terminal/status/shell_marks.hpp"
#include "tools/agents/terminal/status/status_tracker.hpp"
#include "tools/attach/viewer_session.hpp"
#include "tools/runner/link.hpp"
#include "typing.hpp"

namespace tabq::agents {

class Driver final : public attach::ViewedProgram {
 public:
  Driver(const Profile& profile, Agent& agent, runner::Link& link, Plan& plan);

  /// As Emulator::prepend_scrollback().
  void prepend_scrollback(std::string_view lines) { emulator_.prepend_scrollback(lines); }
  void on_output(std::string_view bytes, bool headless, Instant now);
  void on_keys(const std::vector<term::Key>& keys, Instant now) override;
  /// Call on_news() when any of these is readable.
  [[nodiscard]] std::array<int, 2> news_fds() const { return {link_.fd(), hooks_.fd()}; }
  void on_news(Instant now);
  /// The agent has stopped or ended, or goes on again.
  void on_absence(bool absent, Instant now);
  /// The runner is about to end the agent. What it says as it dies is no outcome of a turn.
  void on_ending(Instant now);
  void resize(term::Size size);

  /// Call it after any of the above, and again at the time that it returns.
  Instant advance(Instant now);

  [[nodiscard]] const term::Emulator& screen() const override { return emulator_; }
  /// What the screen rules make of the screen, and why.
  [[nodiscard]] std::string explain_screen() const override { return explain(profile_, seen_, emulator_); }

 private:
  [[nodiscard]] Instant drawn_at() const;
  [[nodiscard]] bool working() const;
  [[nodiscard]] bool blocked() const;
  [[nodiscard]] bool at_dialog() const { return blocked() || seen_.screen == Screen::dialog; }
  void on_event(const HookEvent& event, Instant now);
  void compare_prompt(const std::string& taken);
  void watch_for_switch(Instant now);
  void pause_for_switch(Instant now);
  void report_status();
  void look(Instant now);
  void look_at_shell();
  [[nodiscard]] bool line_editor_reads() const;
  void report_unmarked_prompt(Instant now);
  void report_screen();
  [[nodiscard]] Sight sight(Instant now) const;
  void perform(const std::vector<Step>& steps, Instant now);
  void forward(const std::vector<term::Key>& keys, Instant now);

  const Profile& profile_;
  Agent& agent_;
  runner::Link& link_;
  HookServer& hooks_;
  SessionFiles& sessions_;
  ShellMarks shell_marks_;
  term::Emulator emulator_;
  StatusTracker tracker_;
  Typing typing_;
  LineEditor line_editor_;
  Delivery delivery_;

  Status ring_;
  ScreenVerdict seen_;
  std::pair<Screen, std::string> reported_{Screen::unknown, ""};
  bool unchecked_ = false;  ///< The item is submitted, and the agent has yet to say what text it took.
  bool absent_ = false;
  bool ending_ = false;

  std::optional<Instant> unjudged_since_;
  Instant output_at_;

  std::vector<term::Key> held_;
  bool user_pasting_ = false;
  bool typed_ = false;
  std::uint64_t keys_reported_ = 0;
};

}  // namespace tabq::agents
