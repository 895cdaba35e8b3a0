#include "steps.hpp"

#include <algorithm>

#include "base/text/fail.hpp"
#include "base/text/strings.hpp"
#include "rule.hpp"
#include "settings.hpp"
#include "shm/queue/history.hpp"
#include "shm/queue/produce.hpp"
#include "shm/types/stored_text.hpp"
#include "tabq/clock.hpp"
#include "tabq/text.hpp"

namespace tabq::queue {
namespace {

constexpr std::size_t detail_bytes = 65536;
/// A repair prompt quotes this much of the end of the check's output, where test runners put their summary.
constexpr std::size_t repair_output_bytes = 8192;
constexpr Millis longest_backoff = std::chrono::minutes(30);

/// The text to type for a step. For a prompt, that is only what goes before the item's data.
std::string step_text(const Txn& t, const Record& item, Step step) {
  if (step == Step::clear) return std::string(text_of(t.q.agent.clear_command));
  if (step == Step::repair) return repair_text(t, item, text_of(t.segment, t.q.detail));
  if (step == Step::resume) return std::string(stored_text::resume);
  if (item_tag(t, item, tag::compact)) return std::string(text_of(t.q.agent.compact_command));
  return prompt_prefix(t, item);
}

/// Only a stopped item has an outcome.
void set_item_state(Txn& t, Found& item, State state, Outcome outcome = {}) {
  item.revision = t.next_revision();
  item.state = state;
  item.outcome = static_cast<u8>(outcome);
  update(t, item);
}

void activate(Txn& t, Found item, Step step) {
  set_item_state(t, item, State::active);
  t.set(t.q.agent.step, step);
  t.set(t.q.agent.follow_up_utc_ms, 0);
  t.set(t.q.agent.outcome_to_log, 0);
  t.set(t.q.never_sent, 0);
}

/// Why the step cannot be typed into this agent, or empty.
std::string why_untypable(const Txn& t, const Record& item, const Next& next) {
  if (next.text.empty() && (next.step == Step::clear || item_tag(t, item, tag::compact)))
    return fmt::format(stored_text::no_command, next.step == Step::clear ? "clear" : "compact");
  if (is_shell(t.q.agent) && item_tag(t, item, tag::as_file)) return std::string(stored_text::file_in_shell);
  return {};
}

}  // namespace

std::string prompt_prefix(const Txn& t, const Record& item) {
  const std::string_view data = data_of(t.segment, item);
  const std::string_view prefix = text_setting(t, "prefix");
  const bool shell_escape = data.starts_with('!') && item_tag(t, item, tag::raw);
  if (prefix.empty() || (data.starts_with('/') && looks_like_command(data)) || shell_escape) return {};
  return fmt::format("{}\n\n", prefix);
}

std::string repair_text(const Txn& t, const Record& item, std::string_view output) {
  if (output.size() > repair_output_bytes) output.remove_prefix(output.size() - repair_output_bytes);
  output = trim_end(output);
  return fmt::format(stored_text::repair, printable(item_tag(t, item, tag::check).value_or(""), true),
                     output.empty() ? "(none)" : printable(output, true));
}

i64 follow_up_time(const Txn& t, const Record& item, Outcome outcome, const FollowUps& had) {
  if (had.shell) return 0;
  if (outcome == Outcome::check_failed) {
    const auto allowed = parse_count<u32>(item_tag(t, item, tag::repair).value_or(""));
    return had.repairs < allowed.value_or(0) ? utc_now_ms() : 0;
  }
  if (outcome != Outcome::limit || had.resumes >= limits::continues ||
      text_setting(t, "on_limit", default_on_limit) != "wait")
    return 0;
  auto first = parse_duration(text_setting(t, "limit_backoff", default_limit_backoff));
  const Millis wait = first.ok() ? first.value() : longest_backoff;
  return utc_now_ms() +
         std::min(wait * (1 << std::min(had.resumes, 16U)), std::max(wait, longest_backoff)).count();
}

std::string_view bounded_detail(std::string_view detail, bool of_check) {
  return detail.substr(of_check && detail.size() > detail_bytes ? detail.size() - detail_bytes : 0,
                       detail_bytes);
}

void count_turn(Txn& t) {
  if (count_setting(t, "max_turns") != 0) t.set(t.q.counts.turns, t.q.counts.turns + 1);
}

void count_fallback(Txn& t, const Record& item) {
  t.set(t.q.counts.fallbacks, item_tag(t, item, tag::fallback) ? t.q.counts.fallbacks + 1 : 0);
}

std::optional<Found> current_in(const Txn& t, State state) {
  if (t.q.current == 0) return std::nullopt;
  const auto item = find(t, t.q.current);
  if (!item || item->node == 0) t.segment.damaged("a turn with no item");
  return item->state == state ? item : std::nullopt;
}

std::optional<Time> follow_up_at(const Txn& t) {
  const auto item = t.q.agent.follow_up_utc_ms != 0 ? current_in(t, State::stopped) : std::nullopt;
  if (!item) return std::nullopt;
  // The setting may have been changed during the wait.
  if (static_cast<Outcome>(item->outcome) == Outcome::limit &&
      text_setting(t, "on_limit", default_on_limit) != "wait")
    return std::nullopt;
  return Time(Millis(t.q.agent.follow_up_utc_ms));
}

bool fallback_due(const Txn& t) {
  return item_count(t) == t.q.parked && !fallback_text(t).empty() &&
         t.q.counts.fallbacks < count_setting(t, "fallback_limit", default_fallback_limit);
}

std::optional<Found> first_eligible(const Txn& t) {
  if (follow_up_at(t)) return current_in(t, State::stopped);
  return t.q.urgent.first != 0 ? std::optional(found_at(t, t.q.urgent.first)) : first_ready(t);
}

std::optional<Found> queue_fallback(Txn& t) {
  if (!fallback_due(t)) return std::nullopt;
  return add_generated_item(t, fallback_text(t), encode_tags({{std::string(tag::fallback), ""}}));
}

std::string_view unrun_command(const Txn& t, const Record& item) {
  if (t.q.workers != 0) return "";
  if (item_tag(t, item, tag::revise) || item_tag(t, item, tag::replaces)) return "revise";
  if (t.q.agent.runs_conditions == 0 && item_tag(t, item, tag::condition)) return "--if";
  return t.q.agent.runs_checks == 0 && item_tag(t, item, tag::check) ? "--check" : "";
}

void begin_step(Txn& t, Found item, Next& next, Uncopied* uncopied) {
  Agent& agent = t.q.agent;
  if (item.state == State::stopped) {
    const bool repairs = static_cast<Outcome>(item.outcome) == Outcome::check_failed;
    // If the usage limit hit a slash command, there is nothing to continue, so send the command again.
    const Step after_limit = t.q.never_sent != 0 ? agent.step : Step::resume;
    next.step = repairs ? Step::repair : after_limit;
    u32& count = repairs ? agent.repairs : agent.resumes;
    t.set(count, count + 1);
  } else {
    next.begins = agent.clear_sent_for != item.id;
    next.step = next.begins && item_tag(t, item, tag::fresh) ? Step::clear : Step::prompt;
    t.set(agent.repairs, 0);
    t.set(agent.resumes, 0);
    count_fallback(t, item);
    if (next.begins) t.set(agent.clear_sent_for, 0);
    t.set(t.q.current, item.id);
    t.set(t.q.started_ms, utc_now_ms());
  }
  next.text = step_text(t, item, next.step);
  activate(t, item, next.step);
  item = get(t, item.id);
  if (const std::string why = why_untypable(t, item, next); !why.empty())
    return end_step(t, item, Outcome::error, why);
  const bool ends_text = next.step == Step::prompt && !item_tag(t, item, tag::compact);
  if (ends_text) next.text.reserve(next.text.size() + data_of(t.segment, item).size());
  if (uncopied == nullptr) {
    copy_item(t.segment, item, next.item.emplace());
  } else if (*uncopied = {copy_or_pin(t, item, next.item.emplace()), ends_text}; uncopied->item.pinned) {
    return;
  }
  if (ends_text) next.text += next.item->data;
}

void resume_by_agent(Txn& t, const Found& stopped) {
  activate(t, stopped, Step::resume);
  t.set(t.q.agent.resumes, t.q.agent.resumes + 1);
  t.set(t.q.agent.phase, Phase::started);
}

void finish_by_user(Txn& t, const Found& stopped) {
  const auto outcome = static_cast<Outcome>(stopped.outcome);
  if ((outcome != Outcome::interrupted && outcome != Outcome::limit) || t.q.never_sent != 0) return;
  if (!item_tag(t, stopped, tag::check)) {
    t.next_revision();
    log_current(t, outcome, t.q.ended_ms);
  } else if (t.q.agent.runs_checks != 0) {
    activate(t, stopped, Step::resume);
    t.set(t.q.agent.outcome_to_log, stopped.outcome);
    t.set(t.q.agent.phase, Phase::checking);
  }
}

void undo_step(Txn& t, Found item) {
  Agent& agent = t.q.agent;
  if (agent.step == Step::repair || agent.step == Step::resume) {
    u32& count = agent.step == Step::repair ? agent.repairs : agent.resumes;
    t.set(count, count - 1);
    stop(t, item, agent.step == Step::repair ? Outcome::check_failed : Outcome::limit);
    t.set(agent.follow_up_utc_ms, utc_now_ms());
  } else if (item_tag(t, item, tag::fallback) && item.attempts == 0) {
    t.next_revision();
    erase(t, item);
    t.set(t.q.counts.fallbacks, std::max(t.q.counts.fallbacks, 1U) - 1);
    t.set(agent.phase, Phase::none);
  } else {
    requeue_current(t, item);
  }
}

void end_step(Txn& t, Found item, Outcome outcome, std::string_view detail) {
  Agent& agent = t.q.agent;
  const bool checked = agent.phase == Phase::checking;
  const bool ok = outcome == Outcome::ok;
  t.set(agent.clear_sent_for, ok && agent.step == Step::clear ? item.id : 0);
  if (agent.clear_sent_for != 0) return requeue_current(t, item);
  if (agent.phase == Phase::started) count_turn(t);
  if (ok && item_tag(t, item, tag::compact)) t.set(agent.turn_since_compact, 0);

  t.next_revision();
  if (!ok || !checked) set_detail(t, detail);
  if (ok && !checked && agent.runs_checks != 0 && item_tag(t, item, tag::check)) {
    t.set(agent.phase, Phase::checking);
  } else if (ok || outcome == Outcome::dropped) {
    t.set(agent.phase, Phase::none);
    log_current(t, agent.outcome_to_log != 0 ? static_cast<Outcome>(agent.outcome_to_log) : outcome,
                utc_now_ms());
  } else {
    const bool command =
        agent.phase == Phase::command || agent.step == Step::clear || item_tag(t, item, tag::compact);
    t.set(t.q.never_sent, command ? 1 : 0);
    t.set(t.q.ended_ms, utc_now_ms());
    stop(t, item, outcome);
  }
}

void stop(Txn& t, Found item, Outcome outcome) {
  set_item_state(t, item, State::stopped, outcome);
  t.set(t.q.agent.phase, Phase::none);
  const FollowUps had{t.q.agent.repairs, t.q.agent.resumes, is_shell(t.q.agent)};
  t.set(t.q.agent.follow_up_utc_ms, follow_up_time(t, item, outcome, had));
}

void requeue_current(Txn& t, Found item) {
  set_item_state(t, item, State::queued);
  set_detail(t, {});
  t.set(t.q.current, 0);
  t.set(t.q.agent.phase, Phase::none);
}

void set_detail(Txn& t, std::string_view detail) {
  set_text(t, t.q.detail, bounded_detail(detail, t.q.agent.phase == Phase::checking));
}

}  // namespace tabq::queue
