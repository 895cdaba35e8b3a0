#include "endings.hpp"

#include <utility>

#include "prompt_match.hpp"
#include "tools/agents/terminal/screen_rules/screen_text.hpp"
#include "transcript.hpp"

namespace tabq::agents {

void Endings::submitted() {
  if (began_at_ || waiting_) return;
  sent_.clear();
  evidence_ = {};
  sessions_.begin_turn();
}

void Endings::delivered(std::string_view text, Instant now) {
  submitted();
  sent_ = text;
  unheard_.reset();
  if (!vague() || began_at_) return;
  look_for_record_at_ = now + evidence_time;
  // An earlier answer to the same text would pass for this one's.
  const int top = classify_screen(profile_.box, screen_).top;
  if (top >= 0 && !shows_answer(profile_.transcript, screen_, top, text)) unheard_ = text;
}

void Endings::on_event(const HookEvent& event) {
  hooks_reply_ |= event.word == HookEvent::reply;
  evidence_.add(event);
}

std::vector<StatusReport> Endings::hear(const StatusReport& said, Instant now) {
  const bool goes_on = said.signal == Signal::working || said.signal == Signal::blocked;
  if (waiting_ && (vague() ? !goes_on : said.signal == Signal::idle)) return {};
  if (vague()) waiting_.reset();
  auto out = flush(now);
  if (goes_on) {
    unheard_.reset();
    look_for_record_at_ = no_deadline;
    if (said.signal == Signal::working && !began_at_) began_at_ = now;
    if (began_at_ && (said.signal == Signal::blocked || !said.report.detail.empty())) evidence_.acted();
    out.push_back(said);
  } else if (unanswered(said) || (began_at_ && (has_sessions() || screen_adds_to(said.signal)))) {
    waiting_ = said;
    waiting_since_ = now;
    deadline_ = now + profile_.transcript.delay;
  } else {
    out.push_back(complete(said, now));
  }
  return out;
}

bool Endings::recorded_end() {
  const auto record = sessions_.read_turn(sent_);
  return record && record->own && (record->answered || record->ending != Signal::done);
}

std::vector<StatusReport> Endings::find_unheard_turn(Instant now) {
  const bool due = now >= look_for_record_at_;
  if (due) look_for_record_at_ = no_deadline;
  const bool shown = unheard_ && shows_answer(profile_.transcript, screen_,
                                              classify_screen(profile_.box, screen_).top, *unheard_);
  if (!shown && !(due && recorded_end())) return {};
  auto out = hear({Signal::working, {Source::owner}}, now);
  for (auto& ending : hear({Signal::done, {Source::owner}}, now)) out.push_back(std::move(ending));
  return out;
}

std::vector<StatusReport> Endings::advance(Instant now) {
  if (auto turn = find_unheard_turn(now); !turn.empty()) return turn;
  if (!waiting_ || (deadline_ != no_deadline && now < deadline_)) return {};
  deadline_ = no_deadline;
  const auto judgement = classify_screen(profile_.box, screen_);
  if (vague() && (judgement.top < 0 || judgement.busy)) return {};
  const auto record = sessions_.read_turn(sent_);
  Millis patience{0};
  if (unanswered(*waiting_) || (record && !record->ending)) {
    patience = evidence_time;
  } else if (has_sessions() && !record && !sent_.empty()) {
    patience = first_record_time;
  }
  if (now >= waiting_since_ + patience) return end_turn(record, now);
  deadline_ = now + poll_time;
  return {};
}

std::vector<StatusReport> Endings::flush(Instant now) {
  deadline_ = no_deadline;
  return waiting_ ? end_turn(sessions_.read_turn(sent_), now) : std::vector<StatusReport>{};
}

std::vector<StatusReport> Endings::end_turn(const std::optional<RecordedTurn>& record, Instant now) {
  auto said = *std::exchange(waiting_, {});
  const bool recorded = record && record->ending;
  if (screen_adds_to(said.signal)) add_screen(said, recorded);
  if (recorded) add_record(said, *record);
  return {complete(with_limits(profile_.status, std::move(said)), now)};
}

void Endings::add_screen(StatusReport& said, bool recorded) const {
  auto entry = last_entry(profile_.transcript, screen_, classify_screen(profile_.box, screen_).top);
  if (vague() && has_sessions() && !recorded && !entry.marked) {
    entry = {
        Signal::error,
        "tabq cannot tell how the turn ended: it is in no session file, and has scrolled off the screen"};
  }
  if (vague()) said.signal = entry.signal;
  // A key just as a turn ends can make the agent report idle in place of done.
  if (said.signal == Signal::idle && entry.signal == Signal::done && entry.finished)
    said.signal = Signal::done;
  if (said.signal == entry.signal && said.report.detail.empty()) said.report.detail = std::move(entry.text);
}

void Endings::add_record(StatusReport& said, const RecordedTurn& record) {
  for (const auto& event : record.events) evidence_.add(event);
  if (!sent_.empty() && !record.prompts.empty()) {
    // The agent may add messages of its own in the user's name.
    const auto own = std::ranges::find_if(
        record.prompts, [&](const std::string& prompt) { return prompt_matches(sent_, prompt, true); });
    taken_ = own == record.prompts.end() ? record.prompts.front() : *own;
  }
  if (record.ending != Signal::done) {
    said = {*record.ending, {said.report.source, record.error}};
  } else if (said.signal == Signal::idle && !vague()) {
    said.signal = Signal::done;
  }
}

bool Endings::screen_adds_to(Signal ending) const {
  return !(ending == Signal::idle ? profile_.transcript.finished : profile_.transcript.reply).empty();
}

/// When a hook blocks a prompt, Claude Code goes back to the status that it had before, be that good or bad.
bool Endings::unanswered(const StatusReport& ending) const {
  const bool as_before =
      ending.signal == last_ending_.signal && ending.report.detail == last_ending_.report.detail;
  return profile_.status.needs_reply && hooks_reply_ && evidence_.lacks_reply() &&
         ending.signal != Signal::idle && (ending.signal == Signal::done || as_before);
}

StatusReport Endings::complete(StatusReport said, Instant now) {
  const auto began_at = std::exchange(began_at_, {});
  // A key can bring an idle between an Enter and the start of its turn.
  if (!began_at && said.signal == Signal::idle) return said;
  const bool no_answer = unanswered(said);
  last_ending_ = said;
  const auto evidence = std::exchange(evidence_, {});
  const bool item = !std::exchange(sent_, {}).empty();
  sessions_.begin_turn();
  if (no_answer) {
    return {Signal::error,
            {said.report.source, "the agent did not answer the prompt; a hook may have blocked it"}};
  }
  if (said.signal != Signal::done) return said;
  const bool brief = now - began_at.value_or(now) < at_once;
  return evidence.judge(std::move(said), item, brief || profile_.status.tells_tools);
}

}  // namespace tabq::agents
