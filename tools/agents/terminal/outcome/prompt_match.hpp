/// Compares the text that tabq sent with the text that the agent says it received.
#pragma once

#include <string>
#include <string_view>

namespace tabq::agents {

/// Returns `text` in Unicode's normalization form NFKD, or unchanged if it is not UTF-8.
std::string decomposed(std::string_view text);

/// Whether `received` equals `sent` or, with `allow_extra`, contains it. Spaces, invisible characters and the
/// Unicode normalization form are ignored, because agents change them.
bool prompt_matches(std::string_view sent, std::string_view received, bool allow_extra);

}  // namespace tabq::agents
