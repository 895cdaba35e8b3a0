#include "limits.hpp"

#include <algorithm>

#include "tools/agents/protocol/verdict.hpp"

namespace tabq::agents {

StatusReport detect_limit(const Profile::Status& rules, StatusReport status) {
  const auto mentioned = [&](const std::string& word) { return mentions(status.report.detail, word); };
  if (status.signal == Signal::error && std::ranges::any_of(rules.limit_words, mentioned) &&
      std::ranges::none_of(rules.error_words, mentioned)) {
    status.signal = Signal::limit;
  }
  return status;
}

}  // namespace tabq::agents
