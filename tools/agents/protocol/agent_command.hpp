/// Finds an agent and its flags in a user's command, behind launchers such as env, npx and bunx.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tools/agents/agent_spec.hpp"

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

/// The value of a variable as the agent gets it, which an `env` in the command may set.
std::string agent_variable(const AgentSpec& spec, const std::string& name);
void set_agent_variable(AgentSpec& spec, const std::string& name, const std::string& value);

/// Whether `word` is one of `words`, which have spaces between them.
bool is_listed(std::string_view words, std::string_view word);

/// Whether the word is one of `names`, such as "-m --model", alone or before `=`.
bool is_flag(std::string_view word, std::string_view names);

/// Returns the value that follows each use of a flag, or "" if nothing does.
std::vector<std::string_view> flag_values(std::span<const std::string> arguments, std::string_view names);

/// Returns the command without the agent's `switches`, and without its `valued` flags and their values.
std::vector<std::string> without_flags(const std::vector<std::string>& command, std::string_view switches,
                                       std::string_view valued = {});

/// Returns the command with `words` before the agent's own arguments, none of which can then take them for
/// its values. Unless `direct`, the program is an unknown wrapper, and they go at the end.
std::vector<std::string> with_arguments(std::vector<std::string> command,
                                        const std::vector<std::string>& words, bool direct = true);

/// Returns the index of the first argument that is neither a flag nor a flag's value, or their count.
/// `switches` are the flags that take no value.
std::size_t first_operand(std::span<const std::string> arguments, std::string_view switches);

struct RefusedFlag {
  std::string_view names;
  std::string_view reason;
};

inline constexpr std::string_view needs_own_prompt =
    "each item is the prompt. To put words before every item, set `prefix`";
inline constexpr std::string_view needs_own_conversation = "each item needs a conversation of its own";
inline constexpr std::string_view needs_own_directory = "the agent would work outside the item's directory";

/// Throws Code::invalid if one of `flags` is among the arguments. Unless `direct`, a short flag may be an
/// unknown wrapper's, so only long ones count.
void refuse_flags(std::string_view driver, std::span<const std::string> arguments,
                  std::span<const RefusedFlag> flags, bool direct = true);
/// Throws Code::invalid for an argument that the agent would take for a prompt.
[[noreturn]] void refuse_operand(std::string_view driver, std::string_view word);

}  // namespace tabq::agents
