/// Turns a Codex command, as a user types it, into one for `codex app-server`. The server accepts flags such
/// as
/// --model and --sandbox but ignores them, so they must travel in its requests.
#pragma once

#include <string>
#include <vector>

#include "tools/agents/agent_spec.hpp"

namespace tabq::agents {

/// An empty field leaves the choice to Codex's settings.
struct CodexCommand {
  /// Throws Code::invalid for a flag that cannot be carried over.
  explicit CodexCommand(const AgentSpec& spec);

  std::vector<std::string> server;  ///< The command to run, with the flags that the server does obey.
  std::string model;
  std::string sandbox;
  std::string approval_policy;
  std::string profile;
  std::string thread_source;
  std::string output_schema;  ///< A path, as are the next two.
  std::vector<std::string> added_directories;
  std::vector<std::string> images;
  bool exec = false;  ///< The command was `codex exec`, which never asks a person.
  bool auto_review = false;
  bool search = false;
  bool ephemeral = false;
  bool bypass_hook_trust = false;
};

bool runs_codex(const std::vector<std::string>& command);

/// Returns `codex resume CONVERSATION`, with those of the command's flags that the terminal interface has.
std::vector<std::string> codex_interactive_command(const std::vector<std::string>& command,
                                                   const std::string& conversation);

}  // namespace tabq::agents
