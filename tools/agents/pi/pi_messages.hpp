/// Reads what pi's messages say of a reply, of usage and of a tool.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "tools/agents/events.hpp"
#include "tools/agents/piped/json_lines.hpp"
#include "tools/agents/protocol/verdict.hpp"

namespace tabq::agents {

/// The text of a message or of a tool's result, without any thinking.
std::string pi_content_text(const Json& message);

/// How the turn ends if this message of the model's is its last.
TurnVerdict judge_pi_message(const Json& message);

/// Reads the `usage` of a message, an entry or a compaction. pi writes 0 for what a provider did not report,
/// and for the cost of a model that has no price.
std::optional<UsageReport> pi_usage(const Json& holder);

/// Such as "bash: make test". Never cut.
std::string describe_pi_call(std::string_view tool, const Json& arguments);

/// Whether pi has this tool unless the user turns it off.
bool is_default_pi_tool(std::string_view tool);

/// Whether a tool_execution_end is that of a tool that an extension blocked, or the user turned off.
bool is_pi_denial(const Json& end);

}  // namespace tabq::agents
