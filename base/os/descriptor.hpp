/// File descriptors, and failures of the calls that make them.
#pragma once

#include <unistd.h>

#include <cerrno>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "tabq/result.hpp"

namespace tabq {

/// Passes on what a system call returned, or throws a Failure that says "cannot `action`".
template <class T>
T checked(T result, const std::string& action) {
  if (result < 0)
    throw Failure(Code::system, "cannot " + action + ": " + std::generic_category().message(errno));
  return result;
}

class Descriptor {
 public:
  explicit Descriptor(int fd = -1) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor() {
    if (fd_ >= 0) close(fd_);
  }
  [[nodiscard]] int get() const { return fd_; }

 private:
  int fd_;
};

/// Throws as checked() does.
inline void write_all(const Descriptor& file, std::string_view bytes, const std::string& action) {
  while (!bytes.empty()) bytes.remove_prefix(checked(write(file.get(), bytes.data(), bytes.size()), action));
}

struct Pipe {
  explicit Pipe(int flags) {
    int ends[2];
    checked(pipe2(ends, flags), "make a pipe");
    out = Descriptor(ends[0]);
    in = Descriptor(ends[1]);
  }
  Descriptor out;  ///< The end to read.
  Descriptor in;
};

}  // namespace tabq
