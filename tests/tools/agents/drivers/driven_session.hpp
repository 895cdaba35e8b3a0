/// Drives a session as a worker does, and keeps its events.
#pragma once

#include <gtest/gtest.h>

#include "tools/agents/drivers/drivers.hpp"

namespace tabq::agents {

using Command = std::vector<std::string>;

inline Command scripted_claude() { return {"/usr/bin/python3", "-IS", TABQ_SCRIPTED_CLAUDE}; }

class DrivenSession {
 public:
  static constexpr Id item = 7;

  explicit DrivenSession(const DriverOptions& options) : session(make_session(options)) {
    session->start([this](SessionEvent event) {
      if (const auto line = describe_end(event); !line.empty()) ending += (ending.empty() ? "" : ", ") + line;
      events.push_back(std::move(event));
    });
  }

  void send(std::string prompt) {
    events.clear();
    ending.clear();
    session->send({.id = item, .data = std::move(prompt)});
  }

  void serve_until(const std::function<bool()>& reached) {
    const auto give_up = Instant::clock::now() + std::chrono::seconds(60);
    while (!reached()) {
      if (Instant::clock::now() > give_up) throw std::runtime_error("the session is stuck");
      Poller poller;
      poller.wait(std::min(session->prepare_wait(poller), give_up));
      EXPECT_FALSE(session->handle_ready(poller));
    }
  }

  std::string finish() {
    serve_until([&] { return !ending.empty(); });
    return ending;
  }

  /// Runs a turn, and returns how it ended, such as "done: hello".
  std::string turn(std::string prompt) {
    send(std::move(prompt));
    return finish();
  }

  /// Those since the last send().
  template <class Event>
  [[nodiscard]] std::vector<Event> all() const {
    std::vector<Event> found;
    for (const auto& event : events) {
      if (const auto* match = std::get_if<Event>(&event)) found.push_back(*match);
    }
    return found;
  }

  [[nodiscard]] std::string transcript() const {
    std::string text;
    for (const auto& entry : all<TranscriptEntry>()) text += entry.text;
    return text;
  }

  void await_transcript(std::string_view part) {
    serve_until([&] { return transcript().find(part) != std::string::npos; });
  }

  std::vector<SessionEvent> events;
  std::string ending;
  std::unique_ptr<AgentSession> session;

 private:
  static std::string describe_end(const SessionEvent& event) {
    if (const auto* pause = std::get_if<PauseRequest>(&event)) return "pause: " + pause->notice;
    if (const auto* released = std::get_if<ItemReleased>(&event))
      return released->id == item ? "released" : "released another item";
    if (const auto* ended = std::get_if<ItemEnded>(&event))
      return std::string(ended->id == item ? name(ended->outcome) : "ended another item") + ": " +
             ended->detail;
    const auto* status = std::get_if<StatusReport>(&event);
    if (status == nullptr || status->signal == Signal::idle || status->signal == Signal::working) return {};
    return std::string(status->transient ? "transient " : "") + std::string(name(status->signal)) + ": " +
           status->report.detail;
  }
};

}  // namespace tabq::agents
