#include "piped_session.hpp"

#include "tabq/result.hpp"

namespace tabq::agents {
namespace {

/// How long an agent has to end its turn after interrupt().
constexpr std::chrono::seconds interrupt_grace{1};
/// A deadline that has passed, so that the caller looks at new events before it sleeps.
constexpr Instant at_once{};

}  // namespace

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
  if (auto item = std::exchange(waiting_, {})) {
    turn_ = item->id;
    try {
      begin_turn(std::move(item->data));
      if (turn_) emit(StatusReport{Signal::working});
    } catch (const Failure& failure) {
      release_and_pause(failure.what());
    }
    return at_once;
  }
  const Instant tick = turn_ ? on_tick() : no_deadline;
  if (process_) process_->watch(poller);
  return cancel_at_.value_or(tick);
}

std::optional<SessionExit> PipedSession::handle_ready(const Poller& poller) {
  if (!process_) return {};
  const auto exit = process_->handle_ready(
      poller, [this](Stream stream, std::string_view bytes) { on_printed(stream, bytes); });
  if (exit) on_exit(*exit);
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
  emit(PauseRequest{"The agent cannot work: " + reason + (reason.ends_with('.') ? "" : ".")});
  emit(ItemReleased{*id});
}

}  // namespace tabq::agents
