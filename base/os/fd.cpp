#include "fd.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>

#include "base/text/fail.hpp"

namespace tabq {

Fd::~Fd() {
  if (fd_ >= 0) ::close(fd_);
}

Fd Fd::try_open(const std::string& path, int flags) {
  Fd fd(::open(path.c_str(), flags | O_CLOEXEC, 0600));
  // The file may have got the number of a closed standard stream. Move it, or printing would corrupt it.
  if (fd && fd.get() <= STDERR_FILENO) return Fd(::fcntl(fd.get(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
  return fd;
}

Fd Fd::open(const std::string& path, int flags) {
  Fd fd = try_open(path, flags);
  if (!fd) fail_errno("open", path, errno == ENOENT ? Code::not_found : Code::system);
  return fd;
}

struct stat Fd::stat() const {
  struct stat info{};
  checked(::fstat(fd_, &info), "stat an open file");
  return info;
}

std::uint64_t Fd::size() const { return checked(::lseek(fd_, 0, SEEK_END), "measure an open file"); }

static bool try_lock_byte(int fd, short type, std::int64_t byte) {
  struct flock lock = {.l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
  if (::fcntl(fd, F_OFD_SETLK, &lock) == 0) return true;
  if (errno != EAGAIN && errno != EACCES) fail_errno("lock", "a file");
  return false;
}

bool Fd::try_lock(std::int64_t byte) const { return try_lock_byte(fd_, F_WRLCK, byte); }
bool Fd::try_lock_shared(std::int64_t byte) const { return try_lock_byte(fd_, F_RDLCK, byte); }

bool Fd::is_locked(std::int64_t byte, std::int64_t count) const {
  struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = byte, .l_len = count};
  if (::fcntl(fd_, F_OFD_GETLK, &lock) != 0) fail_errno("test the lock on", "a file");
  return lock.l_type != F_UNLCK;
}

Pipe::Pipe(int flags) {
  std::array<int, 2> ends{};
  checked(::pipe2(ends.data(), flags | O_CLOEXEC), "make a pipe");
  read_end = Fd(ends[0]);
  write_end = Fd(ends[1]);
}

Fd memory_file(const char* name) {
  return Fd(checked(::memfd_create(name, MFD_CLOEXEC), "make a file in memory"));
}

bool write_all(int fd, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(::write(fd, bytes.data(), bytes.size()));
    if (count >= 0) {
      bytes.remove_prefix(count);
    } else if (errno == EAGAIN) {
      pollfd writable{fd, POLLOUT};
      ::poll(&writable, 1, -1);
    } else {
      return false;
    }
  }
  return true;
}

std::optional<std::string> read_all(int fd, std::size_t max_bytes) {
  std::string bytes;
  std::array<char, 16384> piece;
  while (bytes.size() < max_bytes) {
    const std::size_t wanted = std::min(piece.size(), max_bytes - bytes.size());
    const ssize_t count = TEMP_FAILURE_RETRY(::read(fd, piece.data(), wanted));
    if (count < 0) return {};
    if (count == 0) break;
    bytes.append(piece.data(), count);
  }
  return bytes;
}

std::optional<std::string> read_file(const std::string& path, std::size_t max_bytes) {
  const Fd file = Fd::try_open(path, O_RDONLY);
  return file ? read_all(file.get(), max_bytes) : std::nullopt;
}

std::string first_line(const std::string& path) {
  const std::string text = read_file(path).value_or("");
  return text.substr(0, text.find('\n'));
}

}  // namespace tabq
