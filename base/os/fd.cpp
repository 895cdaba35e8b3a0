#include "fd.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>

#include "base/text/fail.hpp"

namespace tabq {

Fd::~Fd() {
  if (fd_ >= 0) ::close(fd_);
}

Fd Fd::open(const std::string& path, int flags) {
  Fd fd(::open(path.c_str(), flags | O_CLOEXEC, 0600));
  if (!fd) fail_errno("open", path, errno == ENOENT ? Code::not_found : Code::system);
  // A host that closed its standard streams would otherwise print into a segment.
  if (fd.get() <= STDERR_FILENO) fd = Fd(::fcntl(fd.get(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
  if (!fd) fail_errno("open", path);
  return fd;
}

struct stat Fd::stat() const {
  struct stat facts{};
  if (::fstat(fd_, &facts) != 0) fail_errno("stat", "an open file");
  return facts;
}

std::uint64_t Fd::size() const {
  const off_t end = ::lseek(fd_, 0, SEEK_END);
  if (end < 0) fail_errno("measure", "an open file");
  return end;
}

bool Fd::try_lock(std::int64_t byte) const {
  struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
  if (::fcntl(fd_, F_OFD_SETLK, &lock) == 0) return true;
  if (errno != EAGAIN && errno != EACCES) fail_errno("lock", "a file");
  return false;
}

bool Fd::is_locked(std::int64_t byte, std::int64_t count) const {
  struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = byte, .l_len = count};
  if (::fcntl(fd_, F_OFD_GETLK, &lock) != 0) fail_errno("test the lock on", "a file");
  return lock.l_type != F_UNLCK;
}

std::string first_line(const std::string& path) {
  std::string line;
  std::getline(std::ifstream(path), line);
  return line;
}

std::string process_status(int pid, std::string_view field) {
  const std::string start = fmt::format("{}:\t", field);
  std::ifstream status(fmt::format("/proc/{}/status", pid));
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(start)) return line.substr(start.size());
  }
  return {};
}

int process_of(int thread) {
  const std::string group = process_status(thread, "Tgid");
  return group.empty() ? thread : std::stoi(group);
}

}  // namespace tabq
