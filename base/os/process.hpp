/// Starting a program apart from this one's terminal, signals and descriptors. Any thread may.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

namespace tabq {

struct Program {
  std::string program;             ///< Looked for on PATH unless it has a slash.
  std::vector<std::string> words;  ///< From its own name on.
  std::vector<std::string> env;
  std::string terminal = "/dev/null";  ///< For each standard stream that has no descriptor below.
  int input = -1;
  int output = -1;
  int errors = -1;
};

/// Throws a Failure. The caller reaps it.
pid_t spawn(const Program& program);

/// An array for exec(), which points into `words`.
std::vector<char*> pointers(const std::vector<std::string>& words);

/// A status of waitpid() as a shell gives it: the exit code, or 128 and the signal.
int exit_status(int status);

/// This process's environment.
std::vector<std::string> environment_without(const std::vector<std::string_view>& names = {});

/// The path of `tabq`.
std::string own_program();

}  // namespace tabq
