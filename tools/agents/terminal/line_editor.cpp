#include "line_editor.hpp"

#include <algorithm>
#include <utility>

namespace tabq::agents {

void LineEditor::entered(std::uint64_t written) {
  // After two in a row, the next command to start may be the first one's.
  if (std::exchange(marks_at_enter_, marks_.count()) == marks_.count() || !at_prompt()) return;
  written_ = written;
  commands_ = marks_.commands() + 1;
}

std::optional<Signal> LineEditor::advance(bool reads, Instant now) {
  blocked_at_ = reads && marks_.in_command() ? std::min(blocked_at_, now + mark_time) : no_deadline;
  const bool blocked = now >= blocked_at_;
  if (std::exchange(blocked_, blocked) == blocked || !marks_.in_command()) return {};
  return blocked ? Signal::blocked : Signal::working;
}

}  // namespace tabq::agents
