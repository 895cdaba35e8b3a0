/// Makes the bytes to type for an item, by the profile's `paste` rules.
#pragma once

#include <string>

#include "tools/agents/terminal/profiles/profile.hpp"

namespace tabq::agents {

enum class InputMode : std::uint8_t {
  bracketed_paste,
  raw,
  canonical,  ///< The kernel buffers a line, and truncates a long one.
};

/// Returns the bytes that put the item in the agent's input box, without Enter, or why it cannot be typed.
Result<std::string> paste_bytes(const Profile& profile, const Item& item, InputMode mode);

/// Whether the text is a slash command that the profile lists.
bool is_command(const Profile& profile, std::string_view text);
/// Whether the text is a listed command that opens a picker, given with no argument.
bool opens_picker(const Profile& profile, std::string_view text);

}  // namespace tabq::agents
