/// Applies a profile to the user's command line: adds the arguments, variables and files that make the agent
/// report its status.
#pragma once

#include "pty_process.hpp"
#include "tools/agents/terminal/outcome/session_files.hpp"
#include "tools/agents/terminal/profiles/profile.hpp"
#include "tools/agents/terminal/status/hook_server.hpp"

namespace tabq::agents {

struct Launch {
  PtyCommand pty;  ///< The caller sets pty.size and pty.settings.
  HookServer hooks;
  SessionFiles session_files;
  std::string mark_key;  ///< The random value that replaced {key} in the profile's variables: see ShellMarks.
};

/// Loads the profile `name`. If that is empty, loads the one that matches the command, or else `generic`.
Profile choose_profile(const std::string& name, const Strings& command);
OwnOptions own_options_for(const Profile& profile, const Strings& command);
/// Call in the process that will start the agent, since the variables contain its pid and descriptors.
Launch prepare_launch(const Profile& profile, const Strings& command, const std::string& tab);

}  // namespace tabq::agents
