/// Whether an agent's input box shows the text that was pasted into it.
#pragma once

#include "profile.hpp"

namespace tabq::runner {

/// Whether agents and terminals may lay the text's last line out differently, as they do with emoji,
/// combining marks, Indic scripts and right-to-left text. The cursor then need not stand at its end.
bool has_uneven_end(std::string_view text);

/// Whether `shown` ends as `text` does, or has what the agent shows in place of a large paste or an image.
/// `shown` is the text up to the cursor, or with has_uneven_end() up to the end of the cursor's row.
bool shows_paste(const Profile::Paste& paste, std::string_view text, std::string_view shown);

}  // namespace tabq::runner
