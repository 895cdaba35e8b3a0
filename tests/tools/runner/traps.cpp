// A library for LD_PRELOAD that blocks a real broker, runner or worker at a chosen write.
//
//   TRAP_DISK  A file. While a test has it locked, no write to a journal starts.
//   TRAP_KEYS  Some bytes. The process stops when they are the next that it would type.
//   TRAP_CALL  A pattern of fnmatch(3) for "before" or "after", and then "mkdir PATH", "rename NEW-PATH" or
//              "empty PATH". At each such call, the process runs the shell code in TRAP_CODE.
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <string_view>

namespace {

/// TRAP_KEYS is removed from the environment, so that it does not stop the agent too.
const char* const trapped_keys = [] {
  const char* keys = std::getenv("TRAP_KEYS");
  unsetenv("TRAP_KEYS");
  return keys;
}();

void stop_if_trapped(const std::string& call) {
  const char* pattern = std::getenv("TRAP_CALL");
  if (pattern == nullptr || fnmatch(pattern, call.c_str(), 0) != 0) return;
  const char* code = std::getenv("TRAP_CODE");
  const pid_t pid = fork();
  if (pid == 0) {
    // The shell is the test's, so nothing in tabq would end it.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    execl("/bin/sh", "sh", "-c", code, nullptr);
    _exit(1);
  }
  TEMP_FAILURE_RETRY(waitpid(pid, nullptr, 0));
}

template <class Call>
int trapped(const std::string& description, Call call) {
  stop_if_trapped("before " + description);
  const auto result = static_cast<int>(call());
  if (result == 0) stop_if_trapped("after " + description);
  return result;
}

}  // namespace

#pragma GCC visibility push(default)

extern "C" ssize_t pwrite(int fd, const void* bytes, size_t size, off_t offset) {
  if (const char* path = std::getenv("TRAP_DISK")) {
    const int gate = open(path, O_RDONLY | O_CLOEXEC);
    TEMP_FAILURE_RETRY(flock(gate, LOCK_SH));
    close(gate);
  }
  return syscall(SYS_pwrite64, fd, bytes, size, offset);
}

extern "C" ssize_t write(int fd, const void* bytes, size_t size) {
  if (trapped_keys != nullptr && isatty(fd) != 0) {
    const std::string_view text(static_cast<const char*>(bytes), size);
    const size_t before = text.find(trapped_keys);
    if (before == 0) raise(SIGSTOP);
    if (before != 0 && before != text.npos) size = before;
  }
  return syscall(SYS_write, fd, bytes, size);
}

extern "C" int mkdir(const char* path, mode_t mode) noexcept {
  return trapped(std::string("mkdir ") + path, [&] { return mkdirat(AT_FDCWD, path, mode); });
}

extern "C" int rename(const char* from, const char* to) noexcept {
  return trapped(std::string("rename ") + to, [&] { return renameat(AT_FDCWD, from, AT_FDCWD, to); });
}

extern "C" int ftruncate(int fd, off_t size) noexcept {
  const auto call = [&] { return static_cast<int>(syscall(SYS_ftruncate, fd, size)); };
  if (size != 0) return call();
  std::error_code unknown;
  return trapped(
      "empty " + std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(fd), unknown).string(),
      call);
}

#pragma GCC visibility pop
