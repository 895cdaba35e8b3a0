/// Classifies an agent's screen by its profile: an empty input box, a draft, a picker, a dialog or unknown.
/// tabq types only into an empty box, so only positive evidence gives `empty`.
#pragma once

#include "tools/agents/terminal/profiles/profile.hpp"
#include "tools/term/screen/emulator.hpp"

namespace tabq::agents {

struct ScreenVerdict {
  Screen screen = Screen::unknown;
  std::string why;                     ///< The rule that matched or failed, as a clause.
  std::string mode;                    ///< The name of the box.modes entry that shows, or empty.
  int top = -1;                        ///< The box's first row, or -1 if there is no box.
  int right = term::max_size.columns;  ///< The column at which the box ends.
  bool cursorless = false;             ///< The box was found without the cursor.
  bool busy = false;                   ///< A spinner shows above the box.
  /// The draft may be the agent's suggestion: the cursor is at its start, and the screen has no styles.
  bool maybe_suggestion = false;
};

/// With box.find = "keys", every screen is `unknown`.
ScreenVerdict classify_screen(const Profile::Box& box, const term::Emulator& screen);

/// The first step of classify_screen(). Returns `unknown`, with the rule that failed, if there is no box.
ScreenVerdict find_box(const Profile::Box& box, const term::Emulator& screen);

/// Returns the first entry of box.modes that shows from the row `top` down and left of `right`, or null.
const StringMap::value_type* find_mode(const Profile::Box& box, const term::Emulator& screen, int top = 0,
                                       int right = term::max_size.columns);

/// Returns the few rows of text up to the cursor, which is where the end of a paste shows. With `whole_row`,
/// includes the rest of the cursor's row.
std::string text_before_cursor(const Profile::Box& box, const term::Emulator& screen,
                               const ScreenVerdict& seen = {}, bool whole_row = false);

/// Describes the verdict and its reason, for a person who is fixing the profile.
std::string explain(const Profile& profile, const ScreenVerdict& verdict, const term::Emulator& screen);

}  // namespace tabq::agents
