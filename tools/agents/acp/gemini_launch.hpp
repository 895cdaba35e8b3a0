/// What Gemini CLI needs at its start, besides --acp.
#pragma once

#include <string>
#include <string_view>

#include "tools/agents/agent_spec.hpp"
#include "tools/agents/piped/json_lines.hpp"

namespace tabq::agents {

/// Over ACP, a reply that was cut off or refused ends like any other. With this flag, Gemini CLI also prints
/// each of the model's responses, as a message for recorded_finish().
inline constexpr std::string_view gemini_record_flag = "--record-responses=/dev/stdout";
inline constexpr std::string_view gemini_record_method = "generateContentStream";

/// Trusts the workspace for this run if the user trusts their checkout, and adds gemini_record_flag where
/// that changes nothing else.
void prepare_gemini(AgentSpec& spec);

/// Returns why a recorded response ended: "" if the model was done, and else a word for judge_stop().
std::string recorded_finish(const Json& record);

}  // namespace tabq::agents
