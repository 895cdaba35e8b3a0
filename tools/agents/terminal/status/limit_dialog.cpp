#include "limit_dialog.hpp"

#include <utility>

#include "tools/agents/terminal/outcome/transcript.hpp"

namespace tabq::agents {

std::vector<StatusReport> LimitDialog::advance(bool working, Instant now) {
  const auto source = profile_.status.source.value_or(Source::owner);
  auto message = dialog_message(profile_.status.limit_dialogs, profile_.box.frame, screen_);
  if (!working || message) deadline_ = no_deadline;
  if (!working) return {};
  if (message) {
    if (std::exchange(reported_, true)) return {};
    return {{Signal::limit, {source, std::move(*message)}}, {Signal::blocked, {source}}};
  }
  if (reported_ && deadline_ == no_deadline) deadline_ = now + answer_time;
  return now >= deadline_ ? pass({Signal::working, {source}}) : std::vector<StatusReport>{};
}

std::vector<StatusReport> LimitDialog::pass(const StatusReport& said) {
  if (!std::exchange(reported_, false)) return {said};
  deadline_ = no_deadline;
  // The limit has been reported, with the reset time that only the dialog had.
  if (said.signal == Signal::limit) return {{Signal::idle, {said.report.source}}};
  if (said.signal == Signal::working || said.signal == Signal::blocked) return {said};
  return {{Signal::working, {said.report.source}}, said};
}

}  // namespace tabq::agents
