#include "detach.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "base/os/fd.hpp"
#include "base/os/process.hpp"
#include "base/text/fail.hpp"

namespace tabq::cli {

Exit detach(const std::function<Exit(const LeaveForeground&)>& work) {
  // Close inherited pipes, or a caller that reads one to its end would have to wait for the child.
  closefrom(STDERR_FILENO + 1);
  Pipe started;
  const pid_t child = tabq::checked(fork(), "start a background process");
  if (child == 0) {
    setsid();
    return work([&] {
      const Fd null = Fd::try_open("/dev/null", O_RDWR);
      for (const int fd : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(null.get(), fd);
      tabq::checked(write(started.write_end.get(), "", 1), "leave the foreground");
    });
  }
  started.write_end = Fd();
  char byte = 0;
  const bool running = TEMP_FAILURE_RETRY(read(started.read_end.get(), &byte, 1)) == 1;
  return static_cast<Exit>(running ? 0 : wait_exit(child).value_or(0));
}

}  // namespace tabq::cli
