/// What a profile makes of a command line.
#pragma once

#include "agent.hpp"
#include "tabq/tabq.hpp"
#include "tools/agents/terminal/outcome/session_files.hpp"
#include "tools/agents/terminal/profiles/profile.hpp"
#include "tools/agents/terminal/status/hook_server.hpp"

namespace tabq::agents {

struct Plan {
  Launch launch;  ///< All but its terminal.
  HookServer hooks;
  SessionFiles sessions;
  std::string mark_key;  ///< What stands for {key} in the profile's variables.
};

/// The named profile, or with no name the one that fits the command, or else `generic`.
Profile choose_profile(const std::string& name, const Strings& command);
OwnOptions ownership_of(const Profile& profile);
/// Call it in the process that will start the agent.
Plan plan_run(const Profile& profile, const Strings& command, const Tab& tab);

}  // namespace tabq::agents
