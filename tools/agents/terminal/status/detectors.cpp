#include "detectors.hpp"

#include <utility>

#include "tools/agents/terminal/outcome/transcript.hpp"
#include "tools/agents/terminal/screen_rules/screen_rules.hpp"

namespace tabq::agents {
namespace {

/// A working agent redraws at least its timer each second, so a screen that is still for this long is idle.
constexpr Millis still_time{3000};

std::size_t hash_screen(const term::Emulator& screen) {
  std::string text = std::to_string(screen.cursor().row);
  for (int row = 0; row < screen.size().rows; ++row) text += screen.text(row);
  return std::hash<std::string>{}(text);
}

}  // namespace

std::optional<Signal> SilenceDetector::advance(const Profile& profile, const term::Emulator& screen,
                                               bool empty_box, bool typing, Instant now) {
  if (const auto hash = hash_screen(screen); std::exchange(screen_hash_, hash) != hash) {
    changed_at_ = now;
    if (state_ == State::idle && (submitted_ || (empty_box && !typing))) state_ = State::changed;
  }
  deadline_ = no_deadline;
  if (!empty_box || state_ == State::idle) return {};
  const Instant quiet_at = changed_at_ + profile.status.quiet;
  if (state_ == State::changed || now < quiet_at) {
    deadline_ = quiet_at;
    if (state_ != State::changed) return {};
    state_ = State::working;
    return Signal::working;
  }
  submitted_ = false;
  return std::exchange(state_, State::idle) == State::working ? Signal::done : Signal::idle;
}

bool StaleTitleDetector::turn_ended(const Profile& profile, const term::Emulator& screen,
                                    TurnOutcome& outcome, Instant now) {
  const auto verdict = classify_screen(profile.box, screen);
  saw_spinner_ |= verdict.busy;
  const auto hash = hash_screen(screen);
  const bool changed = std::exchange(screen_hash_, hash) != hash;
  const bool has_box = verdict.screen == Screen::empty || verdict.screen == Screen::draft;
  // An input mode, such as a shell that has the keyboard, hides the spinner.
  if (verdict.busy || !has_box || find_mode(profile.box, screen) != nullptr) {
    deadline_ = no_deadline;
  } else if (changed || deadline_ == no_deadline) {
    deadline_ = now + still_time;
  }
  if (now < deadline_) return false;
  deadline_ = now + still_time;
  return saw_spinner_ || outcome.end_is_recorded();
}

void MissedTurnDetector::expect(const Profile& profile, const term::Emulator& screen, std::string_view item,
                                Instant now) {
  deadline_ = now + TurnOutcome::evidence_timeout;
  item_.reset();
  // An earlier answer to the same text would be mistaken for this turn's.
  const int top = classify_screen(profile.box, screen).top;
  if (top >= 0 && !shows_answer(profile.transcript, screen, top, item)) item_ = item;
}

bool MissedTurnDetector::turn_ended(const Profile& profile, const term::Emulator& screen,
                                    TurnOutcome& outcome, Instant now) {
  const bool due = now >= deadline_;
  if (due) deadline_ = no_deadline;
  return (item_ &&
          shows_answer(profile.transcript, screen, classify_screen(profile.box, screen).top, *item_)) ||
         (due && outcome.end_is_recorded());
}

}  // namespace tabq::agents
