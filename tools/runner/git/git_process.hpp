/// Runs the `git` program so that it never prompts, never outlasts its time limit, and starts no maintenance.
#pragma once

#include <string>
#include <vector>

#include "base/os/poller.hpp"
#include "tabq/time.hpp"

namespace tabq::git {

struct Output {
  int status = 0;
  std::string out;
  std::string errors;  ///< The last 64 KiB.
};

/// The variables that point git at a repository other than the one around its directory. Whatever runs in a
/// workspace must not inherit them.
const std::vector<std::string_view>& repository_variables();
/// Takes them out of this process's environment, before it runs commands in a workspace.
void unset_repository_variables();

struct Call {
  std::string directory;
  std::vector<std::string> arguments;
  std::string_view input;
  std::vector<std::string> env;  ///< NAME=VALUE. Of two entries with one name, the later counts.
  int input_fd = -1;             ///< In place of `input`.
  int output_fd = -1;            ///< In place of Output::out.
};

/// Throws Code::timeout after `limit`. Whenever this throws, git and its hooks have been ended.
Output run_git(const Call& call, const Wait& wait, Millis limit);

/// Returns the standard output, less its last newline. Throws with git's message unless the status is 0.
std::string output_or_throw(const std::vector<std::string>& arguments, Output output);

/// The records of git's `-z` output.
std::vector<std::string> records(std::string_view output, char separator = '\0');

}  // namespace tabq::git
