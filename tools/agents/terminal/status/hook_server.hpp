/// The socket on which the agent's hooks and plugins reach its runner, through `tabq hook`.
///
/// A sender writes a word, a newline and any text, and ends its side. The runner answers with one byte once
/// it has the event, so whatever the agent does after its hook comes after the event.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/os/fd.hpp"
#include "tools/agents/terminal/outcome/reports.hpp"

namespace tabq::agents {

class HookServer {
 public:
  static constexpr std::size_t max_senders = 32;
  static constexpr std::size_t max_bytes = std::size_t{4} << 20;

  HookServer();

  /// NAME=VALUE, for the agent's environment.
  [[nodiscard]] std::string variable() const;
  /// Readable when take() has work.
  [[nodiscard]] int fd() const { return poller_.get(); }
  /// The events of the agent itself: none from an agent that it has started, or from any other process.
  std::vector<HookEvent> take();

 private:
  struct Sender {
    Fd socket;
    pid_t pid = 0;
    std::string bytes;
  };

  void admit();
  std::optional<HookEvent> answer(const Sender& sender);

  Fd listener_;
  Fd poller_;
  std::map<int, Sender> senders_;
  std::optional<int> own_depth_;  ///< The least nesting that a sender has had.
};

/// Passes an event to the runner of this process's agent. With no runner, it does nothing.
void send_hook_event(const HookEvent& event);
/// Whether this process belongs to an agent that the tab's agent has started.
bool in_nested_agent();

}  // namespace tabq::agents
