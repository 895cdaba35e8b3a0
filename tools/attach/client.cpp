#include "client.hpp"

#include <fmt/format.h>

#include <csignal>

#include "base/os/proc.hpp"
#include "base/os/process_tree.hpp"
#include "run_record.hpp"

namespace tabq::attach {
namespace {

/// A runner listens a moment after it owns the tab, and stops a moment before it gives it up.
constexpr Millis gap_time{5000};
/// Well above the time that a runner gives its agent.
constexpr Millis kill_reply_time{15000};

}  // namespace

std::optional<FrameSocket> connect_to_runner(Tab& tab, const Hello& hello) {
  for (const auto deadline = Instant::clock::now() + gap_time;;) {
    const auto status = tab.status().value();
    if (auto connection = Listener::knock(RunRecord(tab).socket_path())) {
      connection->send(Frame::Type::hello, to_json(hello));
      return connection;
    }
    if (status.owner_pid == 0) return {};
    if (Instant::clock::now() >= deadline) {
      throw Failure(Code::conflict,
                    fmt::format("tab \"{}\" is owned by process {}, which has no attach socket",
                                printable(tab.name()), status.owner_pid));
    }
    tab.wait_change(status.changes, Millis(200)).value();
  }
}

std::optional<Frame> next_frame(FrameSocket& connection) {
  auto frame = connection.next();
  if (frame && frame->type == Frame::Type::error) throw Failure(Code::refused, read_error(frame->payload));
  return frame;
}

bool read_frames(FrameSocket& connection, std::optional<Millis> patience,
                 const std::function<void(const Frame&)>& hear) {
  for (Poller poller; connection.serve(poller);) {
    while (const auto frame = next_frame(connection)) hear(*frame);
    poller.clear();
    connection.watch(poller);
    if (!poller.wait(patience ? Instant::clock::now() + *patience : no_deadline)) return false;
  }
  return true;
}

bool kill_agent(Tab& tab) {
  // The mark comes first, so that autostart never sees the end without it. A runner that is only starting
  // would remove it, so its socket is awaited before.
  const bool listens = connect_to_runner(tab, {Role::screen}).has_value();
  RunRecord(tab).mark_killed();
  const pid_t runner = tab.status().value().owner_pid;
  auto connection = connect_to_runner(tab, {Role::kill});
  if (!connection) return listens;
  if (!is_stopped(runner) && read_frames(*connection, kill_reply_time, [](const Frame&) {})) return true;

  // It cannot do this itself, as after Ctrl-Z. The keeper is its child and must outlive the others.
  if (runner == 0 || tab.status().value().owner_pid != runner) return true;
  for (const pid_t child : descendants(runner)) kill_descendants(child);
  kill(runner, SIGKILL);
  read_frames(*connection, gap_time, [](const Frame&) {});
  return true;
}

}  // namespace tabq::attach
