/// Judges a screen by a profile's rules. Only positive evidence makes it `empty`.
#pragma once

#include "tools/agents/terminal/profiles/profile.hpp"
#include "tools/term/screen/emulator.hpp"

namespace tabq::agents {

struct ScreenVerdict {
  Screen screen = Screen::unknown;
  std::string why;                     ///< The rule that matched or failed, as a clause.
  std::string mode;                    ///< The name of an input mode that is not the usual one.
  int top = -1;                        ///< The box's first row, if there is a box.
  int right = term::max_size.columns;  ///< The column at which it ends.
  bool cursorless = false;             ///< It was found without the cursor.
  bool busy = false;                   ///< A spinner shows above it.
  /// The cursor is at the start of a draft on a screen with no styles, where a suggestion would look the
  /// same.
  bool maybe_suggestion = false;
};

/// A profile that goes by the user's keys knows no screen: all are `unknown` to it.
ScreenVerdict classify_screen(const Profile::Box& box, const term::Emulator& screen);

/// The text that leads up to the cursor, where the end of a paste shows. With `whole_row`, also the rest of
/// the cursor's row.
std::string text_before_cursor(const Profile::Box& box, const term::Emulator& screen,
                               const ScreenVerdict& seen = {}, bool whole_row = false);

/// The verdict and its reason, for a person who mends the profile.
std::string explain(const Profile& profile, const ScreenVerdict& judgement, const term::Emulator& screen);

}  // namespace tabq::agents
