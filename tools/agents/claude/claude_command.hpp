/// Recognizes Claude Code in a user's command, and makes it speak stream-json.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tabq::agents {

/// Whether the profile `claude` lists the command's program, which may be behind launchers such as npx.
bool runs_claude(const std::vector<std::string>& command);

/// Returns the command with those of the protocol's flags that it lacks. None of them grants a permission.
/// Throws Code::invalid if one of its own cannot work.
std::vector<std::string> with_stream_flags(std::vector<std::string> command);

/// Whether the command goes on with an earlier conversation.
bool resumes_claude(const std::vector<std::string>& command);
/// Returns the command with this conversation in place of any that it names.
std::vector<std::string> with_claude_resume(const std::vector<std::string>& command,
                                            const std::string& conversation);
/// As interactive_command().
std::vector<std::string> interactive_claude(const std::vector<std::string>& command,
                                            const std::string& conversation);

/// Whether Claude Code would take the prompt for a command that asks no model, such as /config. Skills and
/// the user's own commands are none.
bool is_local_command(std::string_view prompt);

}  // namespace tabq::agents
