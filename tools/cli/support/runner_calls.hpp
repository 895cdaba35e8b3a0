/// Requests to a tab's runner over its attach socket, with errors that say what to do.
#pragma once

#include <fmt/format.h>

#include "base/os/proc.hpp"
#include "tools/attach/client.hpp"
#include "tools/cli_common/args.hpp"

namespace tabq::cli {

[[noreturn]] inline void fail_on(const Tab& tab, Code code, std::string_view problem,
                                 std::string_view advice) {
  throw Failure(code, fmt::format("{} in tab {}; {}", problem, in_quotes(tab.name()), advice));
}

/// Throws if the tab has workers, whose agents have no terminal to show.
inline void refuse_workers(Tab& tab) {
  if (tab.status().value().workers.empty()) return;
  fail_on(tab, Code::not_found, "the workers have no terminal",
          hint("tail", tab.name(), "-f ID") + " follows an item");
}

/// Connects to the runner, or returns nullopt if there is none. Throws if the runner is suspended, and so
/// would never answer.
inline std::optional<attach::FrameSocket> connect_or_fail(Tab& tab, const attach::Hello& hello) {
  if (is_suspended(tab.status().value().owner_pid)) {
    fail_on(tab, Code::busy, "the runner is suspended", "continue it with fg in its terminal");
  }
  return attach::connect_to_runner(tab, hello);
}

/// Passes each frame of the reply to `on_frame`. Throws if the runner is silent for too long.
inline void read_reply(Tab& tab, attach::FrameSocket& connection,
                       const std::function<void(const attach::Frame&)>& on_frame) {
  constexpr Millis answer_time{10000};
  if (attach::read_frames(connection, answer_time, on_frame)) return;
  fail_on(tab, Code::timeout, "the runner does not answer", "its own terminal may have stopped reading");
}

}  // namespace tabq::cli
