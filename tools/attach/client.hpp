/// The client's side of the attach socket, on which a runner shows its program. Errors throw a Failure.
#pragma once

#include <functional>

#include "frame_socket.hpp"
#include "tabq/tabq.hpp"

namespace tabq::attach {

/// Connects to the tab's runner, and sends `hello`. Returns nullopt if no runner owns the tab.
std::optional<FrameSocket> connect_to_runner(Tab& tab, const Hello& hello);

/// Calls `on_frame` until the runner closes the socket. Returns false if nothing comes for `timeout`.
bool read_frames(FrameSocket& connection, std::optional<Millis> timeout,
                 const std::function<void(const Frame&)>& on_frame);

/// Returns the next frame that has arrived, if any. Throws on an error frame.
std::optional<Frame> next_frame(FrameSocket& connection);

/// Why attach() returned. If neither field is set, the runner closed the socket without an exit frame.
struct AttachResult {
  bool detached = false;  ///< By the detach key, a signal or a hangup.
  std::optional<ExitStatus> exit;
};

/// Shows the program on this terminal until it exits or the user detaches. `detach_key` is a Key::name.
AttachResult attach(FrameSocket& connection, std::string_view detach_key);

/// Ends the tab's program and its descendants, and calls RunRecord::mark_killed(). Returns false if none ran.
bool kill_agent(Tab& tab);

}  // namespace tabq::attach
