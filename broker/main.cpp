// tabqd, the broker: parses the options, and serves, flushes or checks a state directory.
#include <fcntl.h>
#include <getopt.h>
#include <malloc.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>

#include "base/text/fail.hpp"
#include "broker/doctor/doctor.hpp"
#include "broker/server/process_limits.hpp"
#include "broker/server/server.hpp"
#include "broker/tabs/state_files.hpp"

namespace tabq::broker {
namespace {

constexpr std::string_view usage =
    R"(usage: tabqd [--state-dir DIR] [--detach | --flush | --check | --salvage]

The broker of tabq: it makes the tabs' segments and writes their journals. Any client starts it on
demand, so run it yourself only under a service manager. SIGTERM ends it after a last capture.

  --state-dir DIR  the instance to serve (default: TABQ_STATE_DIR, or $XDG_STATE_HOME/tabq)
  --detach         go into the background, with the log in DIR/broker.log
  --flush          do not serve: write the changes that a killed broker left in the segments
  --check          do not serve: check the instance and print JSON, for tabq doctor
  --salvage        the same, and recover what can be recovered of each damaged tab
  --version        print the version
)";

constexpr off_t max_log_bytes = 1 << 20;

void prepare_process() {
  ::umask(0077);
  // These signals would kill the broker. Ignored, they become failed writes, which it can report.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  raise_soft_limits();
  // Make malloc return the memory of a big journal write to the system.
  ::mallopt(M_ARENA_MAX, 1);
  ::mallopt(M_MMAP_THRESHOLD, 1 << 20);
}

/// Redirects stderr to the log. Returns the old stderr: a line there tells the client that the start failed.
Fd redirect_to_log(const StateDir& state) {
  Fd log = Fd::try_open(state.broker_log(), O_WRONLY | O_CREAT | O_APPEND);
  if (!log) log = Fd::open("/dev/null", O_WRONLY);
  if (log.stat().st_size > max_log_bytes && ::ftruncate(log.get(), 0) != 0) fail_errno("empty", "the log");
  Fd caller(::fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
  ::dup2(log.get(), STDERR_FILENO);
  return caller;
}

/// Closes the streams inherited from the client, which tells the client that the broker is ready.
void release_caller_streams(Fd& caller) {
  const Fd null = Fd::open("/dev/null", O_RDWR);
  if (::chdir("/") != 0) fail_errno("enter", "/");
  ::dup2(null.get(), STDIN_FILENO);
  ::dup2(null.get(), STDOUT_FILENO);
  caller = Fd();
}

int run(int argc, char** argv) {
  constexpr std::array<option, 8> options{{{"state-dir", required_argument, nullptr, 's'},
                                           {"detach", no_argument, nullptr, 'd'},
                                           {"flush", no_argument, nullptr, 'f'},
                                           {"check", no_argument, nullptr, 'c'},
                                           {"salvage", no_argument, nullptr, 'm'},
                                           {"version", no_argument, nullptr, 'v'},
                                           {"help", no_argument, nullptr, 'h'},
                                           {}}};
  std::string state_dir;
  int mode = 0;
  for (int letter = 0; (letter = ::getopt_long(argc, argv, "h", options.data(), nullptr)) != -1;) {
    if (letter == 's') {
      state_dir = optarg;
    } else if (letter == 'd' || letter == 'f' || letter == 'c' || letter == 'm') {
      mode = letter;
    } else {
      fmt::print(letter == '?' ? stderr : stdout, "{}", letter == 'v' ? "tabqd " TABQ_VERSION "\n" : usage);
      return letter == '?' ? 2 : 0;
    }
  }
  if (optind != argc) {
    fmt::print(stderr, "{}", usage);
    return 2;
  }

  prepare_process();
  if (mode == 'c' || mode == 'm') {
    const Diagnosis diagnosis = diagnose(state_dir, mode == 'm');
    fmt::print("{}", diagnosis.json);
    return diagnosis.damaged ? 1 : 0;
  }
  if (mode == 'f') {
    const StateDir state(state_dir);
    adopt_directory(state);
    flush(state);
    return 0;
  }
  const bool detach = mode == 'd';
  std::optional<ProcessLimits> own_limits;
  if (detach) {
    // Ignore limits that a wrapper script of tabqd added: a replacement broker would get them too.
    own_limits = std::max(ProcessLimits::of(::getpid()), ProcessLimits::of(::getppid()));
    reset_scheduling();
    ::closefrom(STDERR_FILENO + 1);
    if (::daemon(1, 1) != 0) fail_errno("start", "a background process");
  }
  const StateDir state(state_dir);
  adopt_directory(state);
  Fd caller = detach ? redirect_to_log(state) : Fd();
  const Result<> served = attempt([&] {
    serve(state, own_limits, [&] {
      if (detach) release_caller_streams(caller);
    });
  });
  if (caller) ::dup2(caller.get(), STDERR_FILENO);
  // Losing the race to another broker is no failure with --detach: the client has a broker either way.
  if (!detach || served.ok() || served.error().code != Code::conflict) served.value();
  return 0;
}

}  // namespace
}  // namespace tabq::broker

int main(int argc, char** argv) {
  auto status = tabq::attempt([&] { return tabq::broker::run(argc, argv); });
  if (status.ok()) return status.value();
  std::fprintf(stderr, "tabqd: %s\n", status.error().message.c_str());
  return 1;
}
