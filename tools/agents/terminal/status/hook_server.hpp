/// The socket through which `tabq hook` passes events from the agent's hooks and plugins to its runner.
///
/// A sender writes a word, a newline and any text, and shuts down its side. The runner answers with one byte
/// once it has the event, so the event is ordered before whatever the agent does after its hook.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/os/fd.hpp"
#include "tools/agents/terminal/outcome/hook_event.hpp"

namespace tabq::agents {

class HookServer {
 public:
  HookServer();

  /// NAME=VALUE, for the agent's environment.
  [[nodiscard]] std::string variable() const;
  /// Readable when take() has work.
  [[nodiscard]] int fd() const { return poller_.get(); }
  /// Returns the events that have arrived, except those from a nested agent or from an unrelated process.
  std::vector<HookEvent> take();

 private:
  struct Sender {
    Fd socket;
    pid_t pid = 0;
    std::string bytes;
  };

  void accept_sender();
  std::optional<HookEvent> answer(const Sender& sender);

  Fd listener_;
  Fd poller_;
  std::map<int, Sender> senders_;
  std::optional<int> own_depth_;  ///< The least nesting_depth() seen, taken to be the agent's own.
};

/// Passes an event to the runner of this process's agent. Returns false if there is no runner.
bool send_hook_event(const HookEvent& event);
/// Whether this process belongs to an agent that the tab's agent has started.
bool in_nested_agent();

}  // namespace tabq::agents
