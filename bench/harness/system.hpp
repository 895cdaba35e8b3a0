/// The clock, the cores, and memory that forked workers share.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <new>
#include <type_traits>

#include "base/os/fd.hpp"
#include "base/text/fail.hpp"

namespace bench {

using tabq::checked;
using tabq::Fd;

/// The alignment that prevents false sharing: processors fetch cache lines in pairs.
inline constexpr std::size_t cache_line_pair = 128;

/// CLOCK_MONOTONIC, which every process reads alike.
inline std::int64_t now_ns() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

inline double elapsed_ms(std::int64_t since_ns) { return static_cast<double>(now_ns() - since_ns) / 1e6; }

/// Returns the first (0) or second (1) CPU for pinned workers. They are the first that this process may use,
/// and the next on another core, if there is one. Throws if the process may use only one CPU.
int cpu(std::size_t side);

void pin(int cpu_number);

/// Zeroed memory that children forked later share.
class Mapping {
 public:
  explicit Mapping(std::size_t size);
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping();
  [[nodiscard]] char* data() const { return data_; }

 private:
  char* data_;
  std::size_t size_;
};

/// One T that children forked later share.
template <class T>
class Shared {
  static_assert(std::is_trivially_destructible_v<T>);

 public:
  T* operator->() const { return value_; }
  T& operator*() const { return *value_; }

 private:
  Mapping mapping_{sizeof(T)};
  T* value_ = new (mapping_.data()) T{};
};

}  // namespace bench
