/// The CLI's side of the attach socket. Every call may throw a Failure.
#pragma once

#include <functional>

#include "frame_socket.hpp"
#include "tabq/tabq.hpp"

namespace tabq::attach {

/// Says hello to the tab's runner. Empty if the tab has no owner.
std::optional<FrameSocket> connect_to_runner(Tab& tab, const Hello& hello);

/// Passes on each frame until the runner closes. Returns false if it was silent for `patience`.
bool read_frames(FrameSocket& connection, std::optional<Millis> patience,
                 const std::function<void(const Frame&)>& hear);

/// The next frame that has arrived. A refusal is thrown.
std::optional<Frame> next_frame(FrameSocket& connection);

struct Attached {
  bool detached = false;             ///< By the key, a signal or the terminal's end.
  std::optional<ExitStatus> ending;  ///< With neither, the runner has gone without a word.
};

/// Shows the agent on this terminal until it ends or the viewer leaves.
Attached attach(FrameSocket& connection, std::string_view detach_key);

/// Ends the agent and all it started, and marks the tab. Returns false if none ran.
bool kill_agent(Tab& tab);

}  // namespace tabq::attach
