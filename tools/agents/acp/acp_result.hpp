/// Reads the reply to session/prompt: how the turn ended, and what it used.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "acp_command.hpp"
#include "tools/agents/events.hpp"
#include "tools/agents/protocol/rpc_session.hpp"

namespace tabq::agents {

/// `reason` is a stopReason, or an agent's own word for an incomplete response. `reply` is the text after the
/// last tool call.
TurnVerdict judge_stop(std::string_view reason, std::string_view reply);

/// `status` is the failure's HTTP status if that is known from elsewhere, and else 0.
TurnVerdict judge_acp_error(const RpcError& error, std::uint64_t status);

/// Returns the tokens of one prompt, or nullopt if there are none: agents say 0 when they do not know.
std::optional<UsageReport> prompt_tokens(const Json& result, AcpAgent agent);

/// Returns the model that a session's state, a config_option_update or a prompt's reply names, or "".
std::string_view named_model(const Json& message);

}  // namespace tabq::agents
