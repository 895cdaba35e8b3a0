#include "line_editor_tracker.hpp"

#include <algorithm>
#include <utility>

namespace tabq::agents {

void LineEditorTracker::on_enter(std::uint64_t input_bytes) {
  // After two Enters with no mark between them, the next command to start may belong to the first.
  if (std::exchange(marks_at_enter_, marks_.count()) == marks_.count() || !at_prompt()) return;
  input_bytes_ = input_bytes;
  commands_ = marks_.commands() + 1;
}

std::optional<Signal> LineEditorTracker::advance(bool reading, Instant now) {
  blocked_at_ = reading && marks_.in_command() ? std::min(blocked_at_, now + mark_time) : no_deadline;
  const bool blocked = now >= blocked_at_;
  if (std::exchange(blocked_, blocked) == blocked || !marks_.in_command()) return {};
  return blocked ? Signal::blocked : Signal::working;
}

}  // namespace tabq::agents
