/// Tells a usage or rate limit, which passes with time, from any other error.
#pragma once

#include "tools/agents/events.hpp"
#include "tools/agents/terminal/profiles/profile.hpp"

namespace tabq::agents {

/// Changes an error to a limit if its message has one of the profile's limit_words and none of its
/// error_words. A word of digits is an HTTP status, so it does not match inside a larger number, a name, a
/// position in a file or a count of tokens.
StatusReport detect_limit(const Profile::Status& rules, StatusReport status);

}  // namespace tabq::agents
