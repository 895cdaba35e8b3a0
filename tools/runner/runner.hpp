/// Feeds a tab's items to an agent, one for each finished turn, through any AgentSession.
#pragma once

#include "tabq/tabq.hpp"
#include "tools/agents/agent_session.hpp"

namespace tabq::runner {

/// Becomes the tab's owner, starts `session`, calls `on_started`, and runs until the agent exits. Then
/// disowns and syncs the tab. Throws a Failure if the tab has another owner, or the agent cannot start.
agents::SessionExit run(Tab& tab, agents::AgentSession& session,
                        const std::function<void()>& on_started = {});

}  // namespace tabq::runner
