#include "status_tracker.hpp"

#include <algorithm>

#include "tabq/text.hpp"
#include "tools/agents/terminal/outcome/limits.hpp"
#include "tools/agents/terminal/outcome/transcript.hpp"

namespace tabq::agents {

void StatusTracker::on_osc(std::string_view payload, Instant now) {
  for (const auto& status : parser_.feed(payload)) on_signal(status, now);
}

void StatusTracker::on_hook(const HookEvent& event, Instant now) {
  outcome_.on_hook(event);
  const bool prompt = event.word == HookEvent::prompt;
  const auto signal = prompt ? Signal::working : parse_signal(event.word);
  if (!signal) return;
  const auto& rules = profile_.status;
  const bool plugin = rules.detector == Profile::Status::Detector::plugin;
  const auto status =
      detect_limit(rules, {*signal, {plugin ? Source::owner : Source::hook, prompt ? "" : event.text}});
  if (plugin || rules.source == Source::hook) return on_signal(status, now);
  // If the profile names no source, hooks end turns until the agent's output has given a status.
  send(!rules.source && signal_count_ == 0 ? end_stage : limit_stage, status, now);
}

void StatusTracker::on_signal(const StatusReport& status, Instant now) {
  last_ = status;
  ++signal_count_;
  if (status.signal != Signal::working) stale_title_ = {};
  send(start_stage, status, now);
}

void StatusTracker::on_submit(turn_table::Event event) {
  silence_.on_submit();
  for (const auto stage : {start_stage, end_stage}) dispatch(stage, event, last_, {});
}

void StatusTracker::on_item_submit(std::string_view text, Instant now) {
  on_submit(looks_like_command(text) ? turn_table::submit_command : turn_table::submit_prompt);
  outcome_.set_item(text);
  if (profile_.status.by_title() && !outcome_.started()) missed_turn_.expect(profile_, screen_, text, now);
}

void StatusTracker::advance(const Observation& seen, Instant now) {
  using namespace turn_table;
  if (profile_.status.detector == Profile::Status::Detector::quiet) {
    const auto found = silence_.advance(profile_, screen_, seen.empty_box, seen.typing, now);
    if (found) on_signal({*found}, now);
  }
  if (profile_.status.by_title() && last_.signal == Signal::working &&
      stale_title_.turn_ended(profile_, screen_, outcome_, now)) {
    on_signal({Signal::done}, now);
  }

  if (seen.started) dispatch(start_stage, start_confirmed, last_, now);
  if (now >= stages_[start_stage].deadline) dispatch(start_stage, timeout, last_, now);

  const auto& [state, check_at] = stages_[end_stage];
  if (missed_turn_.turn_ended(profile_, screen_, outcome_, now)) {
    for (const auto each : {Signal::working, Signal::done}) send(end_stage, {each}, now);
  } else if (state == ending && (check_at == no_deadline || now >= check_at)) {
    constexpr std::array events{evidence_ready, evidence_missing, screen_busy};  // By TurnOutcome::Evidence.
    dispatch(end_stage, events.at(static_cast<std::size_t>(outcome_.check_evidence(now))), last_, now);
  }

  const auto message = dialog_message(profile_.status.limit_dialogs, profile_.box.frame, screen_);
  const StatusReport dialog{Signal::limit,
                            {profile_.status.source.value_or(Source::owner), message.value_or("")}};
  dispatch(limit_stage, message ? dialog_shown : dialog_hidden, dialog, now);
  if (now >= stages_[limit_stage].deadline) dispatch(limit_stage, timeout, dialog, now);
}

Instant StatusTracker::deadline() const {
  return std::min({std::ranges::min(stages_, {}, &Stage::deadline).deadline, silence_.deadline(),
                   stale_title_.deadline(), missed_turn_.deadline()});
}

void StatusTracker::send(std::size_t stage, const StatusReport& status, Instant now) {
  if (stage == stages_.size()) return reports_.push_back(status);
  dispatch(stage, static_cast<turn_table::Event>(1 << static_cast<int>(status.signal)), status, now);
}

unsigned StatusTracker::conditions(const Stage& stage, const StatusReport& status) const {
  using namespace turn_table;
  const bool active = last_.signal == Signal::working || last_.signal == Signal::blocked;
  return (profile_.status.quick_turns && !active ? quick_turns : always) |
         (profile_.status.by_title() ? by_title : always) |
         (last_.signal == Signal::idle ? was_idle : always) |
         (last_.signal == Signal::working ? was_working : always) |
         (stage.deadline == no_deadline ? timer_off : always) | (outcome_.started() ? started : always) |
         (outcome_.lacks_reply(status) ? no_reply : always) |
         (outcome_.has_more_evidence(status.signal) ? more_evidence : always);
}

void StatusTracker::dispatch(std::size_t stage, turn_table::Event event, const StatusReport& status,
                             Instant now) {
  using namespace turn_table;
  auto& current = stages_.at(stage);
  const auto* row = find_transition(current.state, event, conditions(current, status));
  if (row == nullptr) return;
  if (row->to != stay) current = {row->to};
  if (row->timer > Millis{0}) current.deadline = now + row->timer;
  const auto send_on = [&](const StatusReport& next) { send(stage + 1, next, now); };
  for (const Action action : row->actions) {
    if (action == forward) send_on(status);
    if (action == send_working) send_on({Signal::working, {status.report.source}});
    if (action == send_blocked) send_on({Signal::blocked, {status.report.source}});
    if (action == send_idle) send_on({Signal::idle, {status.report.source}});
    if (action == retry) dispatch(stage, event, status, now);
    if (action == reset_outcome) outcome_.reset();
    if (action == note_activity) {
      missed_turn_ = {};
      outcome_.on_activity(status, now);
    }
    if (action == send_end) send_on(outcome_.finish(status, now));
    if (action == defer_end) current.deadline = outcome_.defer(status, now);
    if (action == flush_deferred) outcome_.read_session();
    if (action == send_deferred || action == flush_deferred) send_on(outcome_.finish_deferred(now));
  }
}

}  // namespace tabq::agents
