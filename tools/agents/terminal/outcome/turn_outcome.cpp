#include "turn_outcome.hpp"

#include <algorithm>

#include "limits.hpp"
#include "prompt_match.hpp"
#include "tabq/text.hpp"
#include "tools/agents/terminal/screen_rules/screen_rules.hpp"
#include "tools/agents/terminal/screen_rules/screen_text.hpp"
#include "transcript.hpp"

namespace tabq::agents {
namespace {

/// The wait for a turn's first session record is short, because the agent may write none.
constexpr Millis first_record_timeout{1000};
/// A longer turn may have used tools that the agent did not report, so its empty reply proves nothing.
constexpr Millis short_turn{10000};

}  // namespace

void TurnOutcome::reset() {
  turn_ = {};
  session_.begin_turn();
}

void TurnOutcome::on_hook(const HookEvent& event) {
  reply_hook_works_ |= event.word == HookEvent::reply;
  add_event(event);
}

void TurnOutcome::add_event(const HookEvent& event) {
  if (event.word == HookEvent::prompt) {
    turn_.expects_reply = true;
    turn_.is_command = looks_like_command(event.text);
  } else if (event.word == HookEvent::reply) {
    if (!turn_.reply || !trimmed(event.text).empty()) turn_.reply = event.text;
  } else if (event.word == HookEvent::try_tool) {
    ++turn_.unrun_calls[event.text];
    turn_.last_call_ran = false;
  } else if (event.word == HookEvent::tool) {
    if (--turn_.unrun_calls[event.text] <= 0) turn_.unrun_calls.erase(event.text);
    turn_.acted = turn_.last_call_ran = true;
    // A slash command may leave all its work to a subagent, and then there is no reply.
    if (turn_.is_command) turn_.expects_reply = false;
  }
}

void TurnOutcome::on_activity(const StatusReport& status, Instant now) {
  if (status.signal == Signal::working && !started()) turn_.started_at = now;
  if (started() && (status.signal == Signal::blocked || !status.report.detail.empty())) turn_.acted = true;
}

bool TurnOutcome::lacks_reply(const StatusReport& end) const {
  // When a hook blocks a prompt, Claude Code repeats its previous status, whether `done` or `error`.
  const bool repeated =
      end.signal == previous_end_.signal && end.report.detail == previous_end_.report.detail;
  return profile_.status.needs_reply && reply_hook_works_ && turn_.expects_reply && !turn_.reply &&
         end.signal != Signal::idle && (end.signal == Signal::done || repeated);
}

bool TurnOutcome::end_is_recorded() {
  const auto record = session_.read_turn(turn_.item);
  return record && record->is_ours && (record->answered || record->ending != Signal::done);
}

Instant TurnOutcome::defer(const StatusReport& end, Instant now) {
  deferred_ = end;
  deferred_at_ = now;
  return now + profile_.transcript.delay;
}

TurnOutcome::Evidence TurnOutcome::check_evidence(Instant now) {
  const auto verdict = classify_screen(profile_.box, screen_);
  if (profile_.status.by_title() && (verdict.top < 0 || verdict.busy)) return Evidence::screen_busy;
  read_session();
  Millis wait{0};
  if (has_session() && !record_ && !turn_.item.empty()) wait = first_record_timeout;
  if (lacks_reply(deferred_) || (record_ && !record_->ending)) wait = evidence_timeout;
  return now >= deferred_at_ + wait ? Evidence::ready : Evidence::missing;
}

StatusReport TurnOutcome::finish_deferred(Instant now) {
  auto end = deferred_;
  const auto record = std::exchange(record_, {});
  const bool recorded = record && record->ending;
  if (has_transcript(end.signal)) apply_transcript(end, recorded);
  if (recorded) apply_record(end, *record);
  return finish(detect_limit(profile_.status, std::move(end)), now);
}

void TurnOutcome::apply_transcript(StatusReport& end, bool recorded) const {
  auto entry = last_entry(profile_.transcript, screen_, classify_screen(profile_.box, screen_).top);
  // The window title is the same after success, an error and an interruption, so the entry decides.
  if (profile_.status.by_title()) {
    if (has_session() && !recorded && !entry.marked) {
      entry = {
          Signal::error,
          "tabq cannot tell how the turn ended: it is in no session file, and has scrolled off the screen"};
    }
    end.signal = entry.signal;
  }
  // A key that is pressed just as a turn ends can make the agent report idle in place of done.
  if (end.signal == Signal::idle && entry.signal == Signal::done && entry.finished) end.signal = Signal::done;
  if (end.signal == entry.signal && end.report.detail.empty()) end.report.detail = std::move(entry.text);
}

void TurnOutcome::apply_record(StatusReport& end, const RecordedTurn& record) {
  for (const auto& event : record.events) add_event(event);
  if (!turn_.item.empty() && !record.prompts.empty()) {
    // The agent may record messages of its own in the user's role.
    const auto match = std::ranges::find_if(
        record.prompts, [&](const std::string& prompt) { return prompt_matches(turn_.item, prompt, true); });
    recorded_prompt_ = match == record.prompts.end() ? record.prompts.front() : *match;
  }
  if (record.ending != Signal::done) {
    end = {*record.ending, {end.report.source, record.error}};
  } else if (end.signal == Signal::idle && !profile_.status.by_title()) {
    end.signal = Signal::done;
  }
}

StatusReport TurnOutcome::finish(StatusReport end, Instant now) {
  // A key can cause an `idle` between Enter and the start of the turn. Such an `idle` ends no turn.
  if (!started() && end.signal == Signal::idle) return end;
  const bool unanswered = lacks_reply(end);
  previous_end_ = end;
  if (unanswered) {
    end = {Signal::error,
           {end.report.source, "the agent did not answer the prompt; a hook may have blocked it"}};
  }
  if (end.signal == Signal::done) verify_done(end, now);
  reset();
  return end;
}

/// Adds the reply, and changes `done` to an error if an item's turn was denied its tools or did nothing.
void TurnOutcome::verify_done(StatusReport& done, Instant now) {
  auto& detail = done.report.detail;
  if (turn_.reply) detail = *turn_.reply;
  const bool is_item = !turn_.item.empty();
  const bool tools_known = profile_.status.tells_tools || now - turn_.started_at.value_or(now) < short_turn;
  if (collects_denials_ && !turn_.unrun_calls.empty()) {
    for (const auto& [tool, count] : turn_.unrun_calls) denials_.push_back(tool);
  } else if (!turn_.unrun_calls.empty()) {
    std::string denied;
    for (const auto& [tool, count] : turn_.unrun_calls) denied += (denied.empty() ? "" : ", ") + tool;
    const auto reply = trimmed(detail).empty() ? "" : "\n\n" + detail;
    const bool failed = is_item && !turn_.last_call_ran;
    if (failed) done.signal = Signal::error;
    detail = failed ? "the agent was denied " + denied + ", and ran no tool after that" + reply
                    : "Denied: " + denied + "." + reply;
  } else if (is_item && turn_.reply && trimmed(detail).empty() && !turn_.acted && tools_known) {
    done.signal = Signal::error;
    detail = "the agent ended its turn with an empty reply, and used no tool";
  }
}

}  // namespace tabq::agents
