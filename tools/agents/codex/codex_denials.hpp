/// Finds the tool calls that Codex refused without asking anyone.
///
/// Codex sends no item for a call that a rule, a hook or the approval policy forbids, and often none for a
/// command that its sandbox stops. The only trace is what it tells the model. A new thread sends that as raw
/// items. A resumed one cannot, so they are read from its session file, which Codex calls a rollout.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "base/os/fd.hpp"
#include "tools/agents/piped/json_lines.hpp"

namespace tabq::agents {

/// Describes a tool call as the model made it, such as "Shell: make".
std::string describe_raw_call(const Json& item);

class CodexDenials {
 public:
  struct Denial {
    std::string call_id;
    std::string tool;
    std::string reason;  ///< Empty if an item has already shown it.
  };

  /// `sandbox` is the policy in the result of thread/start.
  void set_sandbox(const Json& sandbox);
  /// take() will read what this file gains from now on.
  void follow_rollout(const std::string& path);

  /// The call went to a person, whose answer decides whether it is a denial.
  void on_asked(std::string_view call_id);
  void on_finished_item(const Json& item, std::string_view tool);
  void on_raw_item(const Json& item);

  /// Returns the turn's denials, but for the calls that were made again and got through.
  std::vector<Denial> take();

 private:
  struct Call {
    std::string id;
    std::string tool;
    bool asked = false;
    bool shown = false;  ///< It had an item.
  };

  Call& call(std::string_view id);
  [[nodiscard]] bool blames_sandbox(std::string_view output) const;
  void record(const Call& call, bool denied, std::string_view reason);

  bool sandboxed_ = false;
  bool offline_ = false;
  Fd rollout_;
  JsonLineReader rollout_lines_;
  std::deque<Call> calls_;  ///< The latest.
  std::vector<Denial> denials_;
};

}  // namespace tabq::agents
