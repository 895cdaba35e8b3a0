/// Reads how a turn ended from the transcript: the conversation on the screen, above the input box. An entry
/// of the transcript is a row that starts with one of the profile's marks, and the indented rows below it.
#pragma once

#include "tools/agents/terminal/profiles/profile.hpp"
#include "tools/term/screen/emulator.hpp"

namespace tabq::agents {

struct LastEntry {
  Signal signal = Signal::done;  ///< Done, error, or idle for an interrupted turn.
  std::string text;              ///< As much of the entry as is on the screen.
  bool finished = false;         ///< A transcript.finished row follows the entry.
  bool marked = false;           ///< The entry's mark is on the screen. If not, `signal` is a guess.
};

/// Returns the last entry above the row `end`, which is the box's first row.
LastEntry last_entry(const Profile::Transcript& marks, const term::Emulator& screen, int end);

/// Whether the last prompt above the box has the end of `text`, and a reply or an error follows it.
bool shows_answer(const Profile::Transcript& marks, const term::Emulator& screen, int end,
                  std::string_view text);

/// Returns the message of a framed dialog at the bottom of the screen, without its choices, if it starts with
/// one of `openings`. `frame` is what the frame's last row starts with.
std::optional<std::string> dialog_message(const Strings& openings, std::string_view frame,
                                          const term::Emulator& screen);

}  // namespace tabq::agents
