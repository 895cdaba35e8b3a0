/// Gemini CLI files its conversations by directory, and loads only those of the one that it runs in.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "tools/agents/agent_spec.hpp"

namespace tabq::agents {

/// The folder of the user's settings and conversations.
std::filesystem::path gemini_folder(const AgentSpec& spec);

/// Returns the newest record of a conversation, from any directory.
std::optional<std::filesystem::path> find_gemini_chat(const AgentSpec& spec, const std::string& conversation);

/// Copies that record to those of `spec.directory`, where Gemini CLI must have started by now. A failure
/// shows when the conversation is loaded.
void bring_gemini_chat(const AgentSpec& spec, const std::string& conversation);

}  // namespace tabq::agents
