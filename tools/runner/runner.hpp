/// Feeds a tab's items to an agent, one for each finished turn, through any AgentSession.
#pragma once

#include "tabq/tabq.hpp"
#include "tools/agents/agent_session.hpp"

namespace tabq::runner {

/// Becomes the tab's owner, starts `session`, and runs until the agent exits. Then
/// disowns and syncs the tab. Throws a Failure if the tab has another owner, or the agent cannot start.
agents::SessionExit run(Tab& tab, agents::AgentSession& session);

}  // namespace tabq::runner
