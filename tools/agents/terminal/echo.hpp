/// Tests whether an agent's input box shows the text that was pasted into it.
#pragma once

#include "tools/agents/terminal/profiles/profile.hpp"

namespace tabq::agents {

/// Whether the agent and the emulator may lay out the text's last line differently, so that the cursor may
/// not be at the end of that line.
bool needs_whole_row(const Profile& profile, std::string_view text);

/// Whether `shown` ends as `text` does, or has what the agent shows in place of a large paste or an image.
/// `shown` is the text up to the cursor, or with needs_whole_row() up to the end of the cursor's row.
bool shows_paste(const Profile& profile, std::string_view text, std::string_view shown);

}  // namespace tabq::agents
