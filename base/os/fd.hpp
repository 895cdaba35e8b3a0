/// File descriptors, and the open-file-description locks that tabq uses for liveness.
#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace tabq {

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

  /// Adds O_CLOEXEC, and makes files 0600. Throws.
  static Fd open(const std::string& path, int flags);

  [[nodiscard]] int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }
  [[nodiscard]] struct stat stat() const;
  /// Moves the offset. Unlike stat(), it does not ask for the file's times: Linux would then stamp the next
  /// changes finely, those of other files too, and each sync of a journal could cost a write of its inode.
  [[nodiscard]] std::uint64_t size() const;

  /// Locks one byte until every copy of this descriptor is closed. False if another description has it.
  [[nodiscard]] bool try_lock(std::int64_t byte) const;
  /// Whether another description has a lock on any of these bytes.
  [[nodiscard]] bool is_locked(std::int64_t byte, std::int64_t count = 1) const;

 private:
  int fd_ = -1;
};

/// The first line of a small file, or "" if it cannot be read.
std::string first_line(const std::string& path);

/// A field of /proc/PID/status, such as "State", or "" if it cannot be read.
std::string process_status(int pid, std::string_view field);

/// The process that a thread belongs to.
int process_of(int thread);

}  // namespace tabq
