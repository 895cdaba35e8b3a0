/// Finds an agent and its flags in a user's command, behind launchers such as env, npx and bunx.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tabq::agents {

/// Whether the command's program is one that the profile of this name lists, such as "codex".
bool runs_agent(const std::vector<std::string>& command, const std::string& profile);

/// The index of the first word after the program. Behind an unknown wrapper, such as `docker run`, the
/// program is that wrapper, so only the command's end is sure to belong to the agent.
std::size_t first_argument_at(const std::vector<std::string>& command);
/// The words from there on.
std::span<const std::string> agent_arguments(const std::vector<std::string>& command);
/// The program's file name.
std::string program_name(const std::vector<std::string>& command);

/// Whether the word is one of `names`, such as "-m --model", alone or before `=`.
bool is_flag(std::string_view word, std::string_view names);

/// Returns the value that follows each use of a flag, or "" if nothing does.
std::vector<std::string_view> flag_values(std::span<const std::string> arguments, std::string_view names);

/// Returns the command without the agent's `switches`, and without its `valued` flags and their values.
std::vector<std::string> without_flags(const std::vector<std::string>& command, std::string_view switches,
                                       std::string_view valued = {});

}  // namespace tabq::agents
