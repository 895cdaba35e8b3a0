#include "status_tracker.hpp"

#include <algorithm>

#include "tabq/text.hpp"

namespace tabq::agents {
namespace {

std::size_t picture(const term::Emulator& screen) {
  std::string text = std::to_string(screen.cursor().row);
  for (int row = 0; row < screen.size().rows; ++row) text += screen.text(row);
  return std::hash<std::string>{}(text);
}

}  // namespace

StatusTracker::StatusTracker(const Profile& profile, const term::Emulator& screen, SessionReader& sessions)
    : rules_(profile.status),
      screen_(screen),
      parser_(rules_),
      quick_turns_(rules_.quick_turns),
      quiet_(rules_.quiet),
      stale_title_(profile.box, screen),
      endings_(profile, screen, sessions),
      limit_dialog_(profile, screen) {}

void StatusTracker::on_osc(std::string_view payload, Instant now) {
  for (const auto& said : parser_.feed(payload)) hear(said, now);
}

void StatusTracker::on_hook(const HookEvent& event, Instant now) {
  endings_.on_event(event);
  const bool prompt = event.word == HookEvent::prompt;
  const auto signal = prompt ? Signal::working : parse_signal(event.word);
  if (!signal) return;
  const bool plugin = rules_.own == Profile::Status::Own::plugin;
  const auto said =
      with_limits(rules_, {*signal, {plugin ? Source::owner : Source::hook, prompt ? "" : event.text}});
  // With no source named, hooks speak for an agent whose output has told nothing.
  if (plugin || rules_.source == Source::hook) return hear(said, now);
  pass(!rules_.source && !signal_ ? endings_.hear(said, now) : std::vector{said});
}

void StatusTracker::on_user_submit() {
  quick_turns_.submitted(false);
  quiet_.submitted();
  endings_.submitted();
}

void StatusTracker::on_item_submit(std::string_view text, Instant now) {
  quick_turns_.submitted(looks_like_command(text));
  quiet_.submitted();
  endings_.delivered(text, now);
}

void StatusTracker::advance(const Scene& scene, Instant now) {
  if (rules_.own == Profile::Status::Own::quiet) {
    const auto signal = quiet_.advance(picture(screen_), scene.empty_box, scene.typing, now);
    if (signal) hear({*signal, {Source::owner}}, now);
  }
  if (rules_.own == Profile::Status::Own::title && signal_ == Signal::working &&
      stale_title_.ended(picture(screen_), now, [&] { return endings_.recorded_end(); })) {
    hear({Signal::done, {Source::owner}}, now);
  }
  for (const auto& mended : quick_turns_.advance(scene.started, now)) pass(endings_.hear(mended, now));
  pass(endings_.advance(now));
  std::ranges::move(limit_dialog_.advance(signal_ == Signal::working, now), std::back_inserter(reports_));
}

Instant StatusTracker::deadline() const {
  return std::min({quick_turns_.deadline(), quiet_.deadline(), stale_title_.deadline(), endings_.deadline(),
                   limit_dialog_.deadline()});
}

void StatusTracker::pass(const std::vector<StatusReport>& reports) {
  for (const auto& said : reports) std::ranges::move(limit_dialog_.pass(said), std::back_inserter(reports_));
}

void StatusTracker::hear(const StatusReport& said, Instant now) {
  signal_ = said.signal;
  ++count_;
  if (said.signal != Signal::working) stale_title_.reset();
  for (const auto& mended : quick_turns_.hear(said, now)) pass(endings_.hear(mended, now));
}

}  // namespace tabq::agents
