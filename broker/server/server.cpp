#include "server.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <future>
#include <list>

#include "base/os/socket.hpp"
#include "base/text/fail.hpp"
#include "keeper.hpp"
#include "log.hpp"
#include "requests.hpp"
#include "scribe.hpp"
#include "watchdog.hpp"

namespace tabq::broker {
namespace {

constexpr Millis request_timeout{2000};
constexpr int mend_period_ms = 500;

/// Blocks them in this thread, and so in all that it starts.
Fd stop_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGTERM, SIGINT, SIGHUP}) sigaddset(&signals, number);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return Fd(::signalfd(-1, &signals, SFD_CLOEXEC));
}

/// The connection is left open, so that the caller sees this process end.
void end_after(const Fd& connection) {
  (void)::fcntl(connection.get(), F_DUPFD_CLOEXEC, 0);
  ::kill(::getpid(), SIGTERM);
}

void converse(Tabs& tabs, const std::optional<Freedom>& gives_way_above, const Fd& connection) {
  const auto peer = same_user_peer(connection);
  if (!peer) return;
  const auto line = receive_line(connection, request_bytes, request_timeout);
  if (!line) return;
  // A client that gave up, as on a stopped broker, has reported that nothing was done.
  if (pollfd hangup{connection.get(), 0, 0}; ::poll(&hangup, 1, 0) > 0) return;
  auto request = parse_request(*line);
  const auto op = request.ok() ? request.value().op : Request::Op::status;
  if (op == Request::Op::open && gives_way_above && !gives_way_above->ample() &&
      Freedom::of(*peer) > *gives_way_above) {
    log(fmt::format("process {} is less limited than this broker, and will start the next", *peer));
    return end_after(connection);
  }
  const Answer reply = answer(tabs, request);
  send_text(connection, reply.line);
  if (op == Request::Op::stop && reply.ok) end_after(connection);
}

void accept_requests(Tabs& tabs, const Fd& signals, const std::optional<Freedom>& gives_way_above,
                     const std::function<void()>& on_ready) {
  DiskWatchdog watchdog;
  std::list<std::future<void>> conversations;
  Listener listener(tabs.state, StateDir::request_socket, SOCK_STREAM);
  on_ready();
  while (tabs.state.fd().stat().st_nlink != 0) {
    std::array<pollfd, 2> watched{{{listener.fd(), POLLIN, 0}, {signals.get(), POLLIN, 0}}};
    ::poll(watched.data(), watched.size(), mend_period_ms);
    if (watched[1].revents != 0) return;
    conversations.remove_if(
        [](const auto& each) { return each.wait_for(Millis(0)) == std::future_status::ready; });
    (void)attempt([&] {
      watchdog.check(tabs);
      if (watched[0].revents == 0) return listener.mend();
      Fd connection(::accept4(listener.fd(), nullptr, nullptr, SOCK_CLOEXEC));
      if (!connection) return;
      conversations.push_back(std::async(std::launch::async, converse, std::ref(tabs),
                                         std::cref(gives_way_above), std::move(connection)));
    });
  }
}

}  // namespace

// The directory's own lock stands even if someone deletes the lock file. The file's also reaches other
// hosts, and says who has it.
Fd take_directory(const StateDir& state) {
  Fd lock = Fd::open(state.broker_lock(), O_RDWR | O_CREAT);
  if (!lock.try_lock(0) || (::flock(state.fd().get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)) {
    fail(Code::conflict, "a broker already runs for {}", state.path());
  }
  // Overwritten in place, so that a full disk does not keep the broker from starting.
  const std::string holder = fmt::format("{} {} {}\n", ::getpid(), boot_id(), host_name());
  if (::pwrite(lock.get(), holder.data(), holder.size(), 0) < 0) log("cannot write " + state.broker_lock());
  return lock;
}

void flush(const StateDir& state) {
  const auto lock = attempt([&] { return take_directory(state); });
  if (!lock.ok() && lock.error().code == Code::conflict) return;
  (void)lock.value();
  Tabs tabs(state);
  tabs.flush();
  tabs.runtime.remove_if_empty();
}

void serve(const StateDir& state, const std::optional<Freedom>& gives_way_above,
           const std::function<void()>& on_ready) {
  const Fd signals = stop_signals();
  const Fd lock = take_directory(state);
  Tabs tabs(state);
  {
    const Scribe scribe(tabs);
    const Keeper keeper(tabs, [&] { scribe.wake(); });
    accept_requests(tabs, signals, gives_way_above, on_ready);
  }
  // Only now that the sockets are closed, so that a client whose change comes too late knows to start a
  // broker.
  const Result<> flushed = attempt([&] { tabs.flush(); });
  if (state.fd().stat().st_nlink == 0) {
    for (const auto& tab : tabs.served()) tab->segment->invalidate(ring::SegmentState::dropped);
    for (const std::string& file : tabs.runtime.files()) ::unlink(file.c_str());
  }
  tabs.runtime.remove_if_empty();
  if (!flushed.ok()) log(flushed.error().message);
}

}  // namespace tabq::broker
