/// Recognizes Claude Code in a user's command, and makes it speak stream-json.
#pragma once

#include <string>
#include <vector>

namespace tabq::agents {

/// Whether the profile `claude` lists the command's program, which may be behind launchers such as npx.
bool runs_claude(const std::vector<std::string>& command);

/// Returns the command with those of the protocol's flags that it lacks. None of them grants a permission.
/// Throws Code::invalid if one of its own cannot work.
std::vector<std::string> with_stream_flags(std::vector<std::string> command);

}  // namespace tabq::agents
