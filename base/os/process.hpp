/// Starts child processes and waits for them. Any thread may call these functions.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "environment.hpp"
#include "fd.hpp"

namespace tabq {

/// What a child does not inherit from this process. Each level includes those before it.
enum class Isolation : std::uint8_t {
  signal_mask,  ///< No signal is blocked.
  signals,      ///< No signal is ignored.
  full,         ///< The child leads a new session, and has only the three standard descriptors.
};

struct Program {
  std::string path;               ///< Searched for on PATH, unless it contains a slash.
  std::vector<std::string> argv;  ///< Starts with the program's name.
  std::vector<std::string> env = environment_without();
  std::string directory;  ///< Where it starts. If empty, this process's working directory.
  /// Opened for each stream below that is -1. With Isolation::full, a PTY becomes the controlling terminal.
  std::string terminal = "/dev/null";
  /// Descriptors of this process that become the child's stdin, stdout and stderr.
  int input = -1;
  int output = -1;
  int errors = -1;
  Isolation isolation = Isolation::full;
};

/// Starts `program` and returns its pid, which the caller must reap. Throws a Failure.
pid_t spawn(const Program& program);

/// Like spawn(), but returns -1, with errno set, on failure.
pid_t try_spawn(const Program& program);

/// Waits for a child to end, and returns its exit_status(). Returns nullopt if the status is lost, as it is
/// while SIGCHLD is ignored, or if `child` is the -1 of a failed try_spawn().
std::optional<int> wait_exit(pid_t child);

/// Returns a pidfd, which is readable once the process has ended, or an empty Fd with errno set.
Fd open_pidfd(pid_t pid);

/// Converts a status from waitpid() as a shell does: to the exit code, or to 128 plus the signal's number.
int exit_status(int status);

/// Returns a null-terminated array for exec(), which points into `strings`.
std::vector<char*> exec_array(const std::vector<std::string>& strings);

}  // namespace tabq
