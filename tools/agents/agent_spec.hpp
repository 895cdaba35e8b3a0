/// What a driver needs in order to start an agent for one item.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace tabq::agents {

/// An earlier conversation to go on with. It may have run in another directory, and what it used before is
/// not reported again.
struct Resume {
  std::string conversation;  ///< From a ConversationReport. Empty if there was none.
  /// If the conversation cannot be resumed, the session starts a new one, says so in a notice, and puts this
  /// text before the first prompt.
  std::string recap;
};

struct AgentSpec {
  std::vector<std::string> command;  ///< The user's CMD. Its flags reach the agent unchanged.
  std::string directory;             ///< Where the agent runs.
  std::vector<std::string> env;      ///< NAME=VALUE entries, which override this process's environment.
  std::optional<Resume> resume;
  std::string
      checkout;         ///< The user's own directory, for which `directory` stands in. Empty with --in-place.
  std::string profile;  ///< For the driver `terminal`. If empty, it is guessed from the command.
};

}  // namespace tabq::agents
