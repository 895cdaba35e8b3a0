/// Whether max_cost and max_tokens can be kept with an agent.
#pragma once

#include <fmt/format.h>

#include "tabq/tabq.hpp"
#include "tabq/text.hpp"
#include "tools/agents/drivers/drivers.hpp"

namespace tabq::runner {

/// If a budget is set whose figure is not among the `reported` ones, returns sentences that say so.
inline std::optional<std::string> budget_problem(Tab& tab, agents::ReportedUsage reported) {
  const bool cost = !reported.cost && tab.setting("max_cost").value() != "off";
  if (!cost && (reported.tokens || tab.setting("max_tokens").value() == "off")) return {};
  const std::string_view setting = cost ? "max_cost" : "max_tokens";
  return fmt::format("The agent reports no {}, so {} cannot be kept. Lift it with {}{}.",
                     cost ? "cost" : "tokens", setting,
                     hint("set", tab.name(), fmt::format("{} off", setting)),
                     cost && reported.tokens ? ", and set max_tokens instead" : "");
}

}  // namespace tabq::runner
