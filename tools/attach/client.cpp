#include "client.hpp"

#include <csignal>

#include "base/os/proc.hpp"
#include "base/os/process_tree.hpp"
#include "base/text/fail.hpp"
#include "run_record.hpp"

namespace tabq::attach {
namespace {

/// How long to wait for a runner's socket, which is missing for a moment as the runner starts and ends.
constexpr Millis socket_grace{5000};
/// Well above the time that a runner waits between SIGTERM and SIGKILL.
constexpr Millis kill_reply_time{15000};

}  // namespace

std::optional<FrameSocket> connect_to_runner(Tab& tab, const Hello& hello) {
  for (const auto deadline = Instant::clock::now() + socket_grace;;) {
    const auto status = tab.status().value();
    if (auto connection = try_connect(RunRecord(tab).socket_path())) {
      connection->send(Frame::Type::hello, to_json(hello));
      return connection;
    }
    if (status.owner_pid == 0) return {};
    if (Instant::clock::now() >= deadline) {
      fail(Code::conflict, "tab \"{}\" is owned by process {}, which has no attach socket", tab.name(),
           status.owner_pid);
    }
    tab.wait_change(status.changes, Millis(200)).value();
  }
}

std::optional<Frame> next_frame(FrameSocket& connection) {
  auto frame = connection.next();
  if (frame && frame->type == Frame::Type::error) throw Failure(Code::refused, read_error(frame->payload));
  return frame;
}

bool read_frames(FrameSocket& connection, std::optional<Millis> timeout,
                 const std::function<void(const Frame&)>& on_frame) {
  for (Poller poller; connection.serve(poller);) {
    while (const auto frame = next_frame(connection)) on_frame(*frame);
    poller.clear();
    connection.watch(poller);
    if (!poller.wait(timeout ? Instant::clock::now() + *timeout : no_deadline)) return false;
  }
  return true;
}

bool kill_agent(Tab& tab) {
  // Mark the tab before the kill, or the broker's autostart could restart the agent in between. A starting
  // runner clears the mark before it listens, so first wait until the runner listens.
  const bool listens = connect_to_runner(tab, {Role::screen}).has_value();
  RunRecord(tab).mark_killed();
  const pid_t runner = tab.status().value().owner_pid;
  auto connection = connect_to_runner(tab, {Role::kill});
  if (!connection) return listens;
  if (!is_suspended(runner) && read_frames(*connection, kill_reply_time, [](const Frame&) {})) return true;

  // The runner is suspended or stuck, so kill its processes from here. Its direct child is spared: that child
  // is a subreaper, under which orphaned descendants can still be found.
  if (runner == 0 || tab.status().value().owner_pid != runner) return true;
  for (const pid_t child : descendants(runner)) kill_descendants(child);
  kill(runner, SIGKILL);
  read_frames(*connection, socket_grace, [](const Frame&) {});
  return true;
}

}  // namespace tabq::attach
