/// Reads how a turn ended from the screen, for an agent whose status leaves that out.
#pragma once

#include "tools/agents/terminal/profiles/profile.hpp"
#include "tools/term/screen/emulator.hpp"

namespace tabq::agents {

struct LastEntry {
  Signal signal = Signal::done;  ///< Or error, or idle for a turn that was broken off.
  std::string text;              ///< As much of it as shows.
  bool finished = false;         ///< The mark of a whole turn follows it.
  bool marked = false;           ///< Its own mark shows. If not, `signal` is a guess.
};

/// An entry is a row that starts with a mark, and the indented rows below it. `end` is the box's first row.
LastEntry last_entry(const Profile::Transcript& marks, const term::Emulator& screen, int end);

/// Whether the last prompt above the box has the end of `text`, and a reply or an error follows it.
bool shows_answer(const Profile::Transcript& marks, const term::Emulator& screen, int end,
                  std::string_view text);

/// The message of a framed dialog at the foot of the screen, without its choices, if it starts with one of
/// `openings`. `frame` is what the frame's last row starts with.
std::optional<std::string> dialog_message(const Strings& openings, std::string_view frame,
                                          const term::Emulator& screen);

}  // namespace tabq::agents
