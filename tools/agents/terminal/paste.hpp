/// What to type for an item.
#pragma once

#include <string>

#include "tools/agents/terminal/profiles/profile.hpp"

namespace tabq::agents {

/// How the agent's terminal takes input at this moment.
enum class Intake : std::uint8_t {
  bracketed,
  keys,
  lines,  ///< The kernel's line editor, which cuts a long line short.
};

/// The bytes that put the item in the box. The error says why it cannot be typed.
Result<std::string> paste_bytes(const Profile& profile, const Item& item, Intake intake);

/// Whether the text is a slash command that the profile lists.
bool is_command(const Profile& profile, std::string_view text);
/// Whether it is a listed command that opens a picker, given with no argument.
bool opens_picker(const Profile& profile, std::string_view text);

}  // namespace tabq::agents
