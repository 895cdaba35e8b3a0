/// Tells a usage or rate limit, which waiting lifts, from any other error.
#pragma once

#include <string_view>

#include "reports.hpp"
#include "tools/agents/terminal/profiles/profile.hpp"

namespace tabq::agents {

/// Whether an error's message has one of the profile's limit words, and none of its error words. A word of
/// digits is an HTTP status, so it does not count inside a larger number, a name or a count of tokens.
bool is_limit(const Profile::Status& rules, std::string_view message);
StatusReport with_limits(const Profile::Status& rules, StatusReport status);

}  // namespace tabq::agents
