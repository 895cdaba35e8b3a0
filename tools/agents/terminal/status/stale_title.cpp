#include "stale_title.hpp"

#include <utility>

#include "tools/agents/terminal/screen_rules/screen_text.hpp"

namespace tabq::agents {
namespace {

/// An agent at work redraws at least its timer each second.
constexpr Millis still_time{3000};

}  // namespace

bool StaleTitle::ended(std::size_t picture, Instant now, const std::function<bool()>& recorded) {
  const auto judgement = classify_screen(box_, screen_);
  spun_ |= judgement.busy;
  const bool changed = std::exchange(picture_, picture) != picture;
  const bool has_box = judgement.screen == Screen::empty || judgement.screen == Screen::draft;
  if (judgement.busy || !has_box || shows_mode()) {
    deadline_ = no_deadline;
  } else if (changed || deadline_ == no_deadline) {
    deadline_ = now + still_time;
  }
  if (now < deadline_) return false;
  deadline_ = now + still_time;
  return spun_ || recorded();
}

void StaleTitle::reset() {
  spun_ = false;
  deadline_ = no_deadline;
}

/// A shell that has the keys hides the spinner. The judgement names a mode only if the box is empty.
bool StaleTitle::shows_mode() const {
  for (int row = 0; row < screen_.size().rows; ++row) {
    const auto text = screen_.text(row);
    for (const auto& [sign, mode] : box_.modes) {
      if (!mode.empty() && contains(text, sign)) return true;
    }
  }
  return false;
}

}  // namespace tabq::agents
