/// What to type for an item, and whether the agent took it.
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

/// The text in Unicode's form NFKD.
std::string decomposed(std::string_view text);

/// Whether the prompt that the agent says it took is what was sent, or with `or_more` holds it.
bool arrived_whole(std::string_view sent, std::string_view taken, bool or_more);

/// Whether the text is a slash command that the profile lists.
bool is_command(const Profile& profile, std::string_view text);
/// Whether it is a listed command that opens a picker, given with no argument.
bool opens_picker(const Profile& profile, std::string_view text);

}  // namespace tabq::agents
