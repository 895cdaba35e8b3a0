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

struct LaunchOptions {
  Strings env;               ///< More NAME=VALUE entries for the agent.
  Strings args;              ///< More arguments, which only the profile's own program gets.
  std::string conversation;  ///< The one to resume, if resume_arguments() has any for it.
  std::string trusted;       ///< The folder to trust for this run, or empty.
};

/// Loads the profile `name`. If that is empty, loads the one that matches the command, or else `generic`.
Profile choose_profile(const std::string& name, const Strings& command);
OwnOptions own_options_for(const Profile& profile, const Strings& command);
/// Returns what to put first among the agent's arguments, or nothing if this command cannot resume that.
Strings resume_arguments(const Profile& profile, const Strings& command, const std::string& conversation);
/// Call in the process that will start the agent, since the variables contain its pid and descriptors.
Launch prepare_launch(const Profile& profile, const Strings& command, const LaunchOptions& options);

}  // namespace tabq::agents
