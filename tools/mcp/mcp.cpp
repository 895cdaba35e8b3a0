#include "mcp.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "base/os/fd.hpp"
#include "base/text/fail.hpp"
#include "tools.hpp"

namespace tabq::mcp {
namespace {

/// Moves a standard descriptor out of the reach of the rest of the program, and of the programs that it
/// starts.
Fd take_descriptor(int standard, int replacement) {
  Fd own(checked(fcntl(standard, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), "copy a descriptor"));
  checked(dup2(replacement, standard), "replace a descriptor");
  return own;
}

}  // namespace

void serve(const Backlog& backlog) {
  const Fd input = take_descriptor(STDIN_FILENO, Fd::open("/dev/null", O_RDONLY).get());
  const Fd output = take_descriptor(STDOUT_FILENO, STDERR_FILENO);
  // Unlike SIG_IGN, a handler is not inherited by git.
  std::signal(SIGPIPE, [](int) {});
  bool heard = true;
  Server server(std::string(instructions), backlog_tools(backlog), [&](const std::string& line) {
    if (!heard || write_all(output.get(), line)) return;
    if (errno != EPIPE && errno != ECONNRESET) fail_errno("write to standard output");
    heard = false;
  });
  std::array<char, 1 << 16> bytes{};
  while (heard) {
    pollfd readable{input.get(), POLLIN};
    poll(&readable, 1, -1);
    const ssize_t count = read(input.get(), bytes.data(), bytes.size());
    if (count < 0 && (errno == EINTR || errno == EAGAIN)) continue;
    // The last line may lack its LF.
    if (count == 0 || (count < 0 && errno == ECONNRESET)) return server.feed("\n");
    server.feed({bytes.data(), static_cast<std::size_t>(checked(count, "read standard input"))});
  }
}

}  // namespace tabq::mcp
