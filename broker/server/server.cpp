#include "server.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <future>
#include <list>

#include "base/os/socket.hpp"
#include "base/text/fail.hpp"
#include "broker/tabs/log.hpp"
#include "broker/tabs/state_files.hpp"
#include "disk_watchdog.hpp"
#include "journal_scheduler.hpp"
#include "maintenance.hpp"
#include "requests.hpp"

namespace tabq::broker {
namespace {

constexpr Millis request_timeout{2000};
constexpr int check_period_ms = 500;

/// Blocks the signals that end the broker, here and in later threads, and returns a signalfd for them.
Fd stop_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGTERM, SIGINT, SIGHUP}) sigaddset(&signals, number);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return Fd(::signalfd(-1, &signals, SFD_CLOEXEC));
}

/// Makes the broker exit. The connection stays open until then, so that the client can wait for the exit.
void exit_keeping_open(const Fd& connection) {
  (void)::fcntl(connection.get(), F_DUPFD_CLOEXEC, 0);
  ::kill(::getpid(), SIGTERM);
}

void handle_connection(Tabs& tabs, const std::optional<ProcessLimits>& own_limits, const Fd& connection) {
  const auto peer = same_user_peer(connection);
  if (!peer) return;
  const auto line = receive_line(connection, request_bytes, request_timeout);
  if (!line) return;
  // A client that hung up, as while this broker was suspended, has reported a failure. So do nothing.
  if (pollfd hangup{connection.get(), 0, 0}; ::poll(&hangup, 1, 0) > 0) return;
  auto request = parse_request(*line);
  const auto op = request.ok() ? request.value().op : Request::Op::status;
  if (op == Request::Op::open && own_limits && !own_limits->unrestricted() &&
      ProcessLimits::of(*peer) > *own_limits) {
    log(fmt::format("process {} is less limited than this broker, and will start the next", *peer));
    return exit_keeping_open(connection);
  }
  const Answer reply = answer(tabs, request);
  send_text(connection, reply.line);
  if (op == Request::Op::stop && reply.ok) exit_keeping_open(connection);
}

void accept_requests(Tabs& tabs, const Fd& signals, const std::optional<ProcessLimits>& own_limits,
                     const std::function<void()>& on_ready) {
  DiskWatchdog watchdog;
  std::list<std::future<void>> handlers;
  Listener listener(tabs.state, StateDir::request_socket, SOCK_STREAM);
  on_ready();
  while (tabs.state.fd().stat().st_nlink != 0) {
    std::array<pollfd, 2> watched{{{listener.fd(), POLLIN, 0}, {signals.get(), POLLIN, 0}}};
    ::poll(watched.data(), watched.size(), check_period_ms);
    if (watched[1].revents != 0) return;
    handlers.remove_if(
        [](const auto& each) { return each.wait_for(Millis(0)) == std::future_status::ready; });
    (void)attempt([&] {
      watchdog.check(tabs);
      if (watched[0].revents == 0) return listener.rebind_if_replaced();
      Fd connection(::accept4(listener.fd(), nullptr, nullptr, SOCK_CLOEXEC));
      if (!connection) return;
      handlers.push_back(std::async(std::launch::async, handle_connection, std::ref(tabs),
                                    std::cref(own_limits), std::move(connection)));
    });
  }
}

}  // namespace

void flush(const StateDir& state) {
  const auto lock = attempt([&] { return lock_state_dir(state); });
  if (!lock.ok() && lock.error().code == Code::conflict) return;
  (void)lock.value();
  Tabs tabs(state);
  tabs.flush();
  tabs.runtime.remove_if_empty();
}

void serve(const StateDir& state, const std::optional<ProcessLimits>& own_limits,
           const std::function<void()>& on_ready) {
  const Fd signals = stop_signals();
  const Fd lock = lock_state_dir(state);
  Tabs tabs(state);
  {
    const JournalScheduler scheduler(tabs);
    const Maintenance maintenance(tabs, [&] { scheduler.wake(); });
    accept_requests(tabs, signals, own_limits, on_ready);
  }
  // Flush after closing the sockets, so that a client whose change misses the flush starts a new broker.
  const Result<> flushed = attempt([&] { tabs.flush(); });
  if (state.fd().stat().st_nlink == 0) {
    for (const auto& tab : tabs.served()) tab->segment->invalidate(ring::SegmentState::dropped);
    for (const std::string& file : tabs.runtime.files()) ::unlink(file.c_str());
  }
  tabs.runtime.remove_if_empty();
  if (!flushed.ok()) log(flushed.error().message);
}

}  // namespace tabq::broker
