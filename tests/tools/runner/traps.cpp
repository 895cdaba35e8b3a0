// A library for LD_PRELOAD that blocks a real broker or runner at a chosen write.
//
//   TRAP_DISK  A file. While a test has it locked, no write to a journal starts.
//   TRAP_KEYS  Some bytes. The process stops when they are the next that it would type.
#include <fcntl.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <string_view>

namespace {

/// TRAP_KEYS is removed from the environment, so that it does not stop the agent too.
const char* const trapped_keys = [] {
  const char* keys = std::getenv("TRAP_KEYS");
  unsetenv("TRAP_KEYS");
  return keys;
}();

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

#pragma GCC visibility pop
