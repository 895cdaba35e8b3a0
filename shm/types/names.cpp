/// The names of the enums of types.hpp, as the CLI and JSON spell them.
#include <array>

#include "tabq/types.hpp"

namespace tabq {
namespace {

template <class Enum, class Name, std::size_t Count>
std::string_view pick(const std::array<Name, Count>& names, Enum value, Enum first) {
  const auto index = static_cast<std::size_t>(value) - static_cast<std::size_t>(first);
  return index < Count ? names[index] : "unknown";
}

constexpr std::array signals{"working", "done", "blocked", "error", "limit", "idle"};

}  // namespace

std::string_view name(State state) {
  // Views, as each pop through the C ABI asks for one.
  static constexpr std::array<std::string_view, 4> states{"queued", "parked", "active", "stopped"};
  return pick(states, state, State::queued);
}

std::string_view name(Outcome outcome) {
  return pick(std::array{"ok", "interrupted", "limit", "error", "exited", "unconfirmed", "dropped",
                         "check-failed", "timeout", "blocked", "conflict", "rejected"},
              outcome, Outcome::ok);
}

std::string_view name(Hold hold) {
  return pick(std::array{"stopped", "no-agent", "disk", "booting", "dialog", "working", "bad-turn", "paused",
                         "picker", "draft", "unknown-screen", "editing", "settling", "spacing", "countdown",
                         "scheduled", "question", "needs-runner"},
              hold, Hold::stopped);
}

std::string_view name(Signal signal) { return pick(signals, signal, Signal::working); }

std::string_view name(Screen screen) {
  return pick(std::array{"empty", "draft", "picker", "dialog", "unknown"}, screen, Screen::empty);
}

std::string_view name(Step step) {
  return pick(std::array{"prompt", "clear", "repair", "resume"}, step, Step::prompt);
}

std::string_view name(Severity severity) {
  return pick(std::array{"idle", "ready", "busy", "waiting", "attention"}, severity, Severity::idle);
}

std::string_view name(Verb verb) {
  return pick(std::array{"retry", "skip", "go-on", "resume", "pause", "now", "park", "unpark", "remove",
                         "undo", "start", "attach"},
              verb, Verb::retry);
}

std::string_view name(Activity activity) {
  return pick(
      std::array{"idle", "preparing", "working", "asking", "checking", "landing", "limited", "waiting"},
      activity, Activity::idle);
}

std::string_view name(QuestionKind kind) {
  return pick(std::array{"permission", "text", "dialog"}, kind, QuestionKind::permission);
}

std::optional<Signal> parse_signal(std::string_view word) {
  for (std::size_t i = 0; i < signals.size(); ++i) {
    if (word == signals[i]) return static_cast<Signal>(i + 1);
  }
  return std::nullopt;
}

}  // namespace tabq
