/// pi loads a project's own settings and extensions only in a folder that it trusts, and in RPC mode it skips
/// them without a word. A workspace is a new folder, so it would lose them, even one that guards tools.
#pragma once

#include <string>

#include "tools/agents/agent_spec.hpp"

namespace tabq::agents {

struct PiTrust {
  /// Repeats the user's saved decision about their checkout, for one run. Empty if there is none to repeat.
  std::string flag;
  std::string notice;  ///< If the project has such files, and nothing says whether to trust them.
};

/// Only reads pi's files.
PiTrust pi_project_trust(const AgentSpec& spec);

}  // namespace tabq::agents
