/// An owned file descriptor, and reading and writing whole files.
#pragma once

#include <sys/stat.h>
#include <unistd.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace tabq {

/// Closes its descriptor when destroyed. An Fd with a negative descriptor is "empty", and tests as false.
class Fd {
 public:
  Fd() = default;
  explicit Fd(int fd) : fd_(fd) {}
  Fd(Fd&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Fd& operator=(Fd&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Fd();

  /// Opens a file with `flags` and O_CLOEXEC. A new file gets mode 0600. Throws a Failure, whose code is
  /// not_found if the file is missing.
  static Fd open(const std::string& path, int flags);
  /// Like open(), but returns an empty Fd, with errno set, on failure.
  static Fd try_open(const std::string& path, int flags);

  [[nodiscard]] int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }
  [[nodiscard]] struct stat stat() const;
  /// Returns the file's size by seeking to its end. This avoids stat(), which reads the file's timestamps:
  /// Linux then gives later writes fine-grained timestamps, in other files too, and each sync of a journal
  /// could cost an extra write of its inode.
  [[nodiscard]] std::uint64_t size() const;

  /// Takes an open file description (OFD) lock on one byte. The lock lasts until every duplicate of this
  /// descriptor is closed, so it shows that a process is alive. Returns false if the byte is already locked.
  [[nodiscard]] bool try_lock(std::int64_t byte) const;
  /// The same for a lock that any number of descriptions may have at once, and that excludes try_lock().
  [[nodiscard]] bool try_lock_shared(std::int64_t byte) const;
  /// Whether another open file description locks any of `count` bytes from `byte` (0: all the rest).
  [[nodiscard]] bool is_locked(std::int64_t byte, std::int64_t count = 1) const;

 private:
  int fd_ = -1;
};

struct Pipe {
  /// Calls pipe2() with `flags` and O_CLOEXEC. Throws a Failure.
  explicit Pipe(int flags = 0);
  Fd read_end;
  Fd write_end;
};

/// Makes an anonymous file in memory. `name` shows only in /proc. Throws a Failure.
Fd memory_file(const char* name);

/// Writes all of `bytes`, waiting if `fd` is non-blocking. Returns false, with errno set, on failure.
bool write_all(int fd, std::string_view bytes);

/// Reads up to the end of the file, or `max_bytes`. Returns nullopt, with errno set, on failure.
std::optional<std::string> read_all(int fd, std::size_t max_bytes = SIZE_MAX);

std::optional<std::string> read_file(const std::string& path, std::size_t max_bytes = SIZE_MAX);

/// Returns the first line of a small file, without its LF, or "" if the file cannot be read.
std::string first_line(const std::string& path);

}  // namespace tabq
