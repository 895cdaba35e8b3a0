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

#include "base/wire.hpp"
#include "keeper.hpp"
#include "log.hpp"
#include "requests.hpp"
#include "scribe.hpp"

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

void converse(Tabs& tabs, const Fd& connection) {
  ucred peer{};
  socklen_t size = sizeof peer;
  if (::getsockopt(connection.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 || peer.uid != ::geteuid())
    return;
  const auto line = receive_line(connection, request_bytes, request_timeout);
  if (!line) return;
  auto request = parse_request(*line);
  send_text(connection, answer(tabs, request));
  if (!request.ok() || request.value().op != Request::Op::stop) return;
  (void)::fcntl(connection.get(), F_DUPFD_CLOEXEC,
                0);  // Left open, so that the caller sees this process end.
  ::kill(::getpid(), SIGTERM);
}

void accept_requests(Tabs& tabs, const Fd& signals, const std::function<void()>& on_ready) {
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
      if (watched[0].revents == 0) return listener.mend();
      Fd connection(::accept4(listener.fd(), nullptr, nullptr, SOCK_CLOEXEC));
      if (!connection) return;
      conversations.push_back(
          std::async(std::launch::async, converse, std::ref(tabs), std::move(connection)));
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

void serve(const StateDir& state, const std::function<void()>& on_ready) {
  const Fd signals = stop_signals();
  const Fd lock = take_directory(state);
  Tabs tabs(state);
  {
    const Scribe scribe(tabs);
    const Keeper keeper(tabs, [&] { scribe.wake(); });
    accept_requests(tabs, signals, on_ready);
  }
  if (state.fd().stat().st_nlink == 0) {
    for (const auto& tab : tabs.served()) tab->segment->end(ring::Fate::dropped);
    for (const std::string& file : tabs.runtime.files()) ::unlink(file.c_str());
  }
  tabs.runtime.remove_if_empty();
}

}  // namespace tabq::broker
