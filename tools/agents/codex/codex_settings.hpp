/// Makes the parameters of the requests that start a conversation and its turns. With them, Codex has the
/// same settings in a workspace as the user's command would have in the user's own checkout. No file is
/// changed.
#pragma once

#include <string>

#include "codex_command.hpp"
#include "tools/agents/agent_spec.hpp"
#include "tools/agents/piped/json_lines.hpp"

namespace tabq::agents {

/// For thread/start. `settings` is the result of config/read, with its layers, and `home` is $CODEX_HOME.
/// Throws a Failure for a profile that cannot be read or carried over.
Json thread_start_params(const CodexCommand& command, const AgentSpec& spec, const std::string& home,
                         const Json& settings);

/// For thread/resume. A conversation keeps its old directory and permissions, which may be wider than this
/// command's, so they are replaced with those of `fresh`: the result of a thread/start with `start_params`.
Json thread_resume_params(const std::string& conversation, const Json& start_params, const Json& fresh);

/// What each turn/start has besides its thread and text. Throws a Failure if a file cannot be read.
Json turn_params(const CodexCommand& command, const AgentSpec& spec);

}  // namespace tabq::agents
