#include "sleep_inhibitor.hpp"

#include <sys/socket.h>

#include <array>

#include "base/os/process.hpp"
#include "base/os/socket.hpp"
#include "base/text/fail.hpp"
#include "base/text/strings.hpp"

namespace tabq::runner {
namespace {

constexpr Millis logind_timeout{5000};
constexpr std::size_t logind_reply_bytes = 4096;

}  // namespace

std::optional<std::string> SleepInhibitor::hold(bool wanted) {
  if (!wanted) socket_ = Fd();
  if (!wanted || socket_ || failed_) return {};
  const auto taken = attempt([this] { take(); });
  failed_ = !taken.ok();
  return failed_ ? std::optional(taken.error().message) : std::nullopt;
}

void SleepInhibitor::take() {
  std::array<int, 2> ends{};
  checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), "make a socket");
  Fd ours(ends[0]);
  {
    const Fd theirs(ends[1]);
    spawn({.path = "systemd-inhibit",
           .argv = {"systemd-inhibit", "--what=sleep", "--mode=block", "--who=tabq", "--why=" + why_,
                    "/bin/sh", "-c", "echo held; read -r _"},
           .directory = "/",
           .input = theirs.get(),
           .output = theirs.get(),
           .errors = theirs.get()});
  }
  // The command runs only once the lock is held. Anything that comes before its line is a warning or an
  // error.
  std::string said;
  while (const auto lines = receive_line(ours, logind_reply_bytes, logind_timeout)) {
    if (lines->ends_with("held\n")) return void(socket_ = std::move(ours));
    said = trim_end(*lines);
  }
  fail(Code::system, "systemd-inhibit failed{}{}", said.empty() ? "" : ": ",
       said.substr(said.rfind('\n') + 1));
}

}  // namespace tabq::runner
