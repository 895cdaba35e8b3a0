#include "piped_session.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/text/strings.hpp"
#include "tabq/result.hpp"

namespace tabq::agents {
namespace {

/// How long an agent has to end its turn after interrupt().
constexpr std::chrono::seconds interrupt_grace{1};
/// A deadline that has passed, so that the caller looks at new events before it sleeps.
constexpr Instant at_once{};

}  // namespace

TranscriptEntry resume_notice(std::string_view why) {
  return {TranscriptEntry::Kind::notice,
          fmt::format("The conversation cannot be resumed, so a new one gets a recap: {}", why)};
}

PauseRequest cannot_work(const std::string& reason) {
  return {"The agent cannot work: " + reason + (reason.ends_with('.') ? "" : ".")};
}

std::string with_recap(std::string_view recap, std::string prompt) {
  if (!recap.empty()) prompt.insert(0, fmt::format("{}\n\n", trim_end(recap)));
  return prompt;
}

AgentProcess& PipedSession::launch() {
  discarded_ = false;
  process_.reset();
  process_ = launcher_ ? launcher_(spec_) : std::make_unique<PipedProcess>(spec_);
  return *process_;
}

void PipedSession::start(EventHandler emit) {
  emit_ = std::move(emit);
  this->emit(StatusReport{Signal::idle});
}

void PipedSession::emit(SessionEvent event) const {
  if (emit_) emit_(std::move(event));
}

void PipedSession::cancel() {
  if (const auto item = std::exchange(waiting_, {})) {
    emit(ItemReleased{item->id});
  } else if (turn_ && !cancel_at_) {
    cancel_at_ = interrupt() ? Instant::clock::now() + interrupt_grace : at_once;
  }
}

Instant PipedSession::prepare_wait(Poller& poller) {
  if (cancel_at_ && Instant::clock::now() >= *cancel_at_) {
    cancel_at_.reset();
    process_.reset();
    emit(ItemEnded{*std::exchange(turn_, {}), Outcome::interrupted});
    return at_once;
  }
  Instant tick = no_deadline;
  try {
    if (auto item = std::exchange(waiting_, {})) {
      turn_ = item->id;
      begin_turn(std::move(item->data));
      if (turn_) emit(StatusReport{Signal::working});
      return at_once;
    }
    if (turn_) {
      tick = on_tick();
      if (!turn_) tick = at_once;
    }
  } catch (const Failure& failure) {
    release_and_pause(failure.what());
    return at_once;
  }
  if (discarded_) process_.reset();
  if (process_) process_->watch(poller);
  return cancel_at_.value_or(tick);
}

std::optional<SessionExit> PipedSession::handle_ready(const Poller& poller) {
  if (!process_) return {};
  const auto exit = process_->handle_ready(poller, [this](Stream stream, std::string_view bytes) {
    if (!discarded_) on_printed(stream, bytes);
  });
  if (exit && !discarded_) on_exit(*exit);
  if (discarded_) process_.reset();
  return {};
}

std::optional<Id> PipedSession::take_turn() {
  if (!cancel_at_) return std::exchange(turn_, {});
  cancel_at_ = at_once;
  return {};
}

void PipedSession::end_turn(StatusReport status) {
  if (take_turn()) emit(std::move(status));
}

void PipedSession::end_item(Outcome outcome, std::string detail) {
  if (const auto id = take_turn()) emit(ItemEnded{*id, outcome, std::move(detail)});
}

void PipedSession::release_and_pause(const std::string& reason) {
  const auto id = take_turn();
  if (!id) return;
  emit(cannot_work(reason));
  emit(ItemReleased{*id});
}

}  // namespace tabq::agents
