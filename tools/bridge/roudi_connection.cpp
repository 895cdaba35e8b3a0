#include "roudi_connection.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <iceoryx_hoofs/log/logmanager.hpp>
#include <iceoryx_posh/runtime/posh_runtime.hpp>

#include "base/os/socket.hpp"
#include "base/text/fail.hpp"
#include "bridge.hpp"

namespace tabq::bridge {
namespace {

constexpr sockaddr_un roudi_address{AF_UNIX, "/tmp/roudi"};
constexpr int grace_periods = 10;

/// Returns the mtime of RouDi's socket, which a restart changes, or nullopt, with errno set, if none runs.
std::optional<std::int64_t> roudi_start_time() {
  const bool listening = connect_socket(unix_socket(SOCK_DGRAM), roudi_address);
  struct stat file{};
  if (!listening || stat(roudi_address.sun_path, &file) != 0) return {};
  return file.st_mtim.tv_sec * 1'000'000'000 + file.st_mtim.tv_nsec;
}

sigset_t stop_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&signals, signal);
  return signals;
}

/// Exits on a fatal error of iceoryx. Any other error is also returned by the call that caused it.
void on_error(iox::Error error, const std::function<void()>&, iox::ErrorLevel level) {
  if (level != iox::ErrorLevel::FATAL) return;
  log(fmt::format("iceoryx failed with {}; the bridge needs a RouDi of iceoryx 2 that admits this user",
                  iox::ErrorHandler::toString(error)));
  _exit(1);
}

}  // namespace

void log(std::string_view message) { std::fputs(fmt::format("tabq: {}\n", message).c_str(), stderr); }

RoudiConnection::RoudiConnection() : start_time_(roudi_start_time()) {
  // Without this check, iceoryx would wait for a minute and then abort.
  if (!start_time_) {
    fail(Code::system, "no RouDi is running ({}: {}); start iox-roudi first", roudi_address.sun_path,
         errno_text());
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

RoudiConnection::~RoudiConnection() {
  ended_ = true;
  pthread_kill(watcher_.native_handle(), SIGHUP);
  watcher_.join();
}

void RoudiConnection::watch() {
  const sigset_t signals = stop_signals();
  const timespec period{0, std::chrono::nanoseconds(stop_check_period).count()};
  for (int periods_stopping = 0; !ended_; periods_stopping += stopping_ ? 1 : 0) {
    const bool signalled = sigtimedwait(&signals, nullptr, &period) > 0;
    gone_ = roudi_start_time() != start_time_;
    if (signalled || gone_) stopping_ = true;
    if (periods_stopping < grace_periods) continue;
    // Only RouDi can end a blocked publish, so without RouDi, exit. The claimed item goes back to the tab.
    if (gone_) {
      log(gone_message);
      _exit(1);
    }
    if (!publish_aborted_.exchange(true)) iox::runtime::PoshRuntime::getInstance().shutdown();
  }
}

}  // namespace tabq::bridge
