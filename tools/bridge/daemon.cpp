#include "daemon.hpp"

#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <iceoryx_hoofs/log/logmanager.hpp>
#include <iceoryx_posh/runtime/posh_runtime.hpp>

#include "bridge.hpp"

namespace tabq::bridge {
namespace {

constexpr sockaddr_un roudi_address{AF_UNIX, "/tmp/roudi"};
constexpr int grace_ticks = 10;

/// When the running RouDi made its socket, which tells it from the next one. Empty, with errno, if none runs.
std::optional<std::int64_t> identify() {
  const int probe = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  const bool heard =
      connect(probe, reinterpret_cast<const sockaddr*>(&roudi_address), sizeof roudi_address) == 0;
  close(probe);
  struct stat file{};
  if (!heard || stat(roudi_address.sun_path, &file) != 0) return {};
  return file.st_mtim.tv_sec * 1'000'000'000 + file.st_mtim.tv_nsec;
}

sigset_t stop_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&signals, signal);
  return signals;
}

/// Lesser errors also come back from the call that met them.
void on_error(iox::Error error, const std::function<void()>&, iox::ErrorLevel level) {
  if (level != iox::ErrorLevel::FATAL) return;
  say(fmt::format("iceoryx failed with {}; the bridge needs a RouDi of iceoryx 2 that admits this user",
                  iox::ErrorHandler::toString(error)));
  _exit(1);
}

}  // namespace

void say(std::string_view message) { std::fputs(fmt::format("tabq: {}\n", message).c_str(), stderr); }

Daemon::Daemon() : identity_(identify()) {
  // Left to itself, iceoryx would wait for a minute and then abort.
  if (!identity_) {
    throw Failure(Code::system, fmt::format("no RouDi is running ({}: {}); start iox-roudi first",
                                            roudi_address.sun_path, std::strerror(errno)));
  }
  const sigset_t signals = stop_signals();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
  iox::log::LogManager::GetLogManager().SetDefaultLogLevel(iox::log::LogLevel::kOff,
                                                           iox::log::LogLevelOutput::kHideLogLevel);
  static const auto handler = iox::ErrorHandler::setTemporaryErrorHandler(on_error);
  iox::runtime::PoshRuntime::initRuntime(
      iox::RuntimeName_t(iox::cxx::TruncateToCapacity, fmt::format("tabq-bridge-{}", getpid())));
  watcher_ = std::thread([this] { watch(); });
}

Daemon::~Daemon() {
  ended_ = true;
  pthread_kill(watcher_.native_handle(), SIGHUP);
  watcher_.join();
}

void Daemon::watch() {
  const sigset_t signals = stop_signals();
  const timespec nap{0, std::chrono::nanoseconds(tick).count()};
  for (int ticks_stopping = 0; !ended_; ticks_stopping += stopping_ ? 1 : 0) {
    const bool signalled = sigtimedwait(&signals, nullptr, &nap) > 0;
    gone_ = identify() != identity_;
    if (signalled || gone_) stopping_ = true;
    if (ticks_stopping < grace_ticks) continue;
    // Only RouDi can end a blocked publish. A claimed item goes back to the tab when this process ends.
    if (gone_) {
      say(gone_message);
      _exit(1);
    }
    if (!cut_short_.exchange(true)) iox::runtime::PoshRuntime::getInstance().shutdown();
  }
}

}  // namespace tabq::bridge
