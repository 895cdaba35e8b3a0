/// A plugin that makes up for what OpenCode leaves out of ACP. It prints these notifications:
///
///     _tabq/step   {sessionId, finish, inputTokens, outputTokens, cost}  after each request to the model
///     _tabq/retry  {message, at}                                        before a retry, at a time in seconds
///     _tabq/error  {sessionId, status}                                  with a failure's HTTP status
///
/// It also passes on a subagent's permission requests, for which OpenCode would wait for ever, and its failed
/// tool calls. And it moves the conversation to resume, whose tools would else work in its old directory.
#pragma once

#include "tools/agents/agent_spec.hpp"

namespace tabq::agents {

/// Writes the plugin to the state directory, and names it in the spec's environment. Throws a Failure.
void add_opencode_plugin(AgentSpec& spec);

}  // namespace tabq::agents
