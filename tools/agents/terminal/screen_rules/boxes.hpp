/// The ways to find an input box. Each gives `unknown`, and the rule that failed, if it finds none.
#pragma once

#include "screen_rules.hpp"

namespace tabq::agents {

/// A prompt and the indented rows below it, with the cursor in them.
ScreenVerdict box_by_prompt(const Profile::Box& box, const term::Emulator& screen);
/// Rows with a bar at their left: a blank one, the text, a blank one and a label. A rule ends them.
ScreenVerdict box_by_bar(const Profile::Box& box, const term::Emulator& screen);
/// All that follows a shell's OSC 133 B.
ScreenVerdict box_by_mark(const Profile::Box& box, const term::Emulator& screen);

}  // namespace tabq::agents
