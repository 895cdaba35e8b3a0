/// Recognizes pi in a user's command, and makes the commands that run it.
#pragma once

#include <string>
#include <vector>

namespace tabq::agents {

bool runs_pi(const std::vector<std::string>& command);

/// Returns the command with `flags` among pi's own.
std::vector<std::string> with_pi_flags(std::vector<std::string> command,
                                       const std::vector<std::string>& flags);

/// Returns the command in RPC mode. Throws Code::invalid if it has an argument that cannot work.
std::vector<std::string> pi_rpc_command(const std::vector<std::string>& command);

/// Returns the command that goes on with a copy of the conversation. pi's `--session` would not do: it stops
/// to ask about a conversation from another directory, or else works in that directory.
std::vector<std::string> pi_resuming_command(const std::vector<std::string>& command,
                                             const std::string& conversation);

/// As interactive_command().
std::vector<std::string> pi_interactive_command(const std::vector<std::string>& command,
                                                const std::string& conversation);

}  // namespace tabq::agents
