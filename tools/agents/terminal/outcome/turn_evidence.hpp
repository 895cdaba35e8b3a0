/// Collects what an agent tells of one turn besides its status, and decides whether that bears out a good
/// end.
#pragma once

#include <map>

#include "base/os/instant.hpp"
#include "limits.hpp"

namespace tabq::agents {

class TurnEvidence {
 public:
  /// Takes `prompt`, `try`, `tool` and `reply`, and ignores other events.
  void add(const HookEvent& event);
  /// The agent's status has told of a tool or a question.
  void acted() { acted_ = true; }

  /// The agent has taken a prompt, and has told of no end to its answer.
  [[nodiscard]] bool lacks_reply() const { return prompted_ && !words_; }
  /// What to report for a `done`. `item`: the turn was an item's. `brief`: it was over too soon to have done
  /// work that went untold.
  [[nodiscard]] StatusReport judge(StatusReport done, bool item, bool brief) const;

 private:
  [[nodiscard]] std::string denied_tools() const;

  bool prompted_ = false;
  bool command_ = false;  ///< The prompt is a slash command.
  bool acted_ = false;
  std::optional<std::string> words_;
  std::map<std::string, int> unrun_;  ///< By tool, how many calls were tried and have not run.
  bool ran_last_ = false;             ///< A tool has run since the last was tried.
};

}  // namespace tabq::agents
