#include "process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "base/text/fail.hpp"

namespace tabq {

pid_t try_spawn(const Program& program) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  const std::array sources{program.input, program.output, program.errors};
  std::array<Fd, sources.size()> copies;
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; ++stream) {
    int source = sources[stream];
    if (source < 0) {
      posix_spawn_file_actions_addopen(&actions, stream, program.terminal.c_str(), O_RDWR, 0);
      continue;
    }
    // An earlier action could overwrite a source that is itself a standard stream, so use a copy.
    if (source <= STDERR_FILENO) {
      copies[stream] = Fd(fcntl(source, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
      source = copies[stream].get();
    }
    if (source >= 0) posix_spawn_file_actions_adddup2(&actions, source, stream);
  }

  if (!program.directory.empty()) posix_spawn_file_actions_addchdir_np(&actions, program.directory.c_str());

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  if (program.isolation >= Isolation::signals) sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  const bool full = program.isolation == Isolation::full;
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | (full ? POSIX_SPAWN_SETSID : 0));
  if (full) posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);

  pid_t pid = -1;
  const int error = posix_spawnp(&pid, program.path.c_str(), &actions, &attributes,
                                 exec_array(program.argv).data(), exec_array(program.env).data());
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  errno = error;
  return error == 0 ? pid : -1;
}

pid_t spawn(const Program& program) { return checked(try_spawn(program), "run", program.argv.at(0)); }

std::optional<int> wait_exit(pid_t child) {
  int status = 0;
  if (child <= 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0) return {};
  return exit_status(status);
}

Fd open_pidfd(pid_t pid) { return Fd(static_cast<int>(syscall(SYS_pidfd_open, pid, 0))); }

int exit_status(int status) { return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status); }

std::vector<char*> exec_array(const std::vector<std::string>& strings) {
  std::vector<char*> array(strings.size() + 1);
  std::ranges::transform(strings, array.begin(),
                         [](const std::string& each) { return const_cast<char*>(each.c_str()); });
  return array;
}

}  // namespace tabq
