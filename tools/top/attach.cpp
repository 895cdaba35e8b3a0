#include "attach.hpp"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstring>

#include "base/os/fd.hpp"

namespace tabq::cli::top {

std::string attach(const std::string& tab) {
  // The view would draw over what it says at once, so that is kept in a file.
  const Fd complaint(memfd_create("complaint", MFD_CLOEXEC));
  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  posix_spawn_file_actions_adddup2(&streams, complaint.get(), STDERR_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

  const std::string option = "--tab=" + tab;
  const std::array<const char*, 4> words{"tabq", "attach", option.c_str(), nullptr};
  pid_t child = 0;
  const int error =
      posix_spawn(&child, "/proc/self/exe", &streams, &attributes, const_cast<char**>(words.data()), environ);
  posix_spawn_file_actions_destroy(&streams);
  posix_spawnattr_destroy(&attributes);
  if (error != 0) return std::string("cannot run tabq attach: ") + std::strerror(error);

  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  if (status == 0) return "";
  std::array<char, 1024> said{};
  if (pread(complaint.get(), said.data(), said.size() - 1, 0) <= 0) return "";
  return {said.data(), std::strcspn(said.data(), "\n")};
}

}  // namespace tabq::cli::top
