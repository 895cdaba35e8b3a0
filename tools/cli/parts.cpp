#include "parts.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/os/process.hpp"
#include "tabq/text.hpp"
#include "tools/cli_common/output.hpp"

namespace tabq::cli {

std::filesystem::path own_folder() { return std::filesystem::path(own_program()).parent_path(); }

std::optional<std::string> find_part(std::initializer_list<std::string_view> places) {
  for (const auto place : places) {
    const auto path = own_folder().parent_path() / place;
    if (access(path.c_str(), F_OK) == 0) return path.string();
  }
  return {};
}

bool succeeds(const Words& command) {
  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; ++fd) {
    posix_spawn_file_actions_addopen(&streams, fd, "/dev/null", O_RDWR, 0);
  }
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, command[0].c_str(), &streams, nullptr, pointers(command).data(), environ);
  posix_spawn_file_actions_destroy(&streams);
  int status = 0;
  return error == 0 && TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child && status == 0;
}

void become(const Words& command, std::string_view needs) {
  const std::string failure = "this needs " + std::string(needs) + "; cannot run " + printable(command[0]);
  const auto argv = pointers(command);
  setenv("TABQ_PROGRAM", own_program().c_str(), 1);
  execvp(argv[0], argv.data());
  fail_with_errno(failure);
}

}  // namespace tabq::cli
