#include "process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <filesystem>

#include "descriptor.hpp"
#include "tabq/text.hpp"

namespace tabq {

std::vector<char*> pointers(const std::vector<std::string>& words) {
  std::vector<char*> all(words.size() + 1);
  std::ranges::transform(words, all.begin(),
                         [](const std::string& word) { return const_cast<char*>(word.c_str()); });
  return all;
}

int exit_status(int status) { return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status); }

pid_t spawn(const Program& program) {
  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  posix_spawn_file_actions_addopen(&streams, STDIN_FILENO, program.terminal.c_str(), O_RDWR, 0);
  posix_spawn_file_actions_adddup2(&streams, std::max(program.output, STDIN_FILENO), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&streams, std::max(program.errors, STDIN_FILENO), STDERR_FILENO);
  if (program.input >= 0) posix_spawn_file_actions_adddup2(&streams, program.input, STDIN_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&streams, STDERR_FILENO + 1);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  pid_t pid = -1;
  const int error = posix_spawnp(&pid, program.program.c_str(), &streams, &attributes,
                                 pointers(program.words).data(), pointers(program.env).data());
  posix_spawn_file_actions_destroy(&streams);
  posix_spawnattr_destroy(&attributes);
  const auto action = "run " + printable(program.words.at(0));
  errno = error;
  return checked(error == 0 ? pid : -1, action);
}

std::vector<std::string> environment_without(const std::vector<std::string_view>& names) {
  std::vector<std::string> env;
  for (char** each = environ; *each != nullptr; ++each) {
    const std::string_view variable = *each;
    if (std::ranges::count(names, variable.substr(0, variable.find('='))) == 0) env.emplace_back(variable);
  }
  return env;
}

std::string own_program() { return std::filesystem::read_symlink("/proc/self/exe"); }

}  // namespace tabq
