/// Wraps some system calls of the broker to inject faults. Files in the folder TABQ_FAULTS control it:
///
///     die-at     Contains N. The broker deletes the file and is killed, before its Nth call.
///     fail-sync  While it exists, fdatasync fails.
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "base/os/fd.hpp"

namespace {

std::string fault(const char* name) { return std::string(std::getenv("TABQ_FAULTS")) + "/" + name; }

void step() {
  static std::atomic<int> steps_left = std::atoi(tabq::first_line(fault("die-at")).c_str());
  if (--steps_left == 0 && std::remove(fault("die-at").c_str()) == 0) ::kill(::getpid(), SIGKILL);
}

}  // namespace

#define STEP(type, name, parameters, arguments) \
  type __real_##name parameters;                \
  type __wrap_##name parameters {               \
    step();                                     \
    return __real_##name arguments;             \
  }

extern "C" {

STEP(int, fsync, (int fd), (fd))
STEP(int, link, (const char* from, const char* to), (from, to))
STEP(int, posix_fallocate, (int fd, off_t offset, off_t size), (fd, offset, size))
STEP(ssize_t, pwrite, (int fd, const void* bytes, size_t size, off_t offset), (fd, bytes, size, offset))
STEP(int, rename, (const char* from, const char* to), (from, to))
STEP(ssize_t, send, (int fd, const void* bytes, size_t size, int flags), (fd, bytes, size, flags))
STEP(int, unlink, (const char* path), (path))

int __real_fdatasync(int fd);
int __wrap_fdatasync(int fd) {
  step();
  if (::access(fault("fail-sync").c_str(), F_OK) != 0) return __real_fdatasync(fd);
  errno = EIO;
  return -1;
}
}
