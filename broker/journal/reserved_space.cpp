#include "reserved_space.hpp"

#include <algorithm>

#include "base/text/fail.hpp"
#include "tabq/types.hpp"

namespace tabq::broker {
namespace {

/// Covers the zeros that pad a new file.
constexpr std::uint64_t min_reserve_bytes = 48 << 10;
/// More than the journal of a tab with no items and a full history.
constexpr std::uint64_t max_reserve_bytes = 2 * limits::history_bytes;

std::uint64_t reserve_bytes_for(std::uint64_t size) {
  return std::min(size, max_reserve_bytes) + min_reserve_bytes;
}

}  // namespace

void ReservedSpace::reserve_for(std::uint64_t size) {
  if (size <= reserved_for_) return;
  // Reserve ahead, so that few writes pay for it.
  size += std::clamp<std::uint64_t>(size / 8, 32 << 10, 1 << 20);
  disk_is_low_ = files_.low_on_space(path_);
  files_.reserve(path_, size + reserve_bytes_for(size));
  reserved_for_ = size;
}

void ReservedSpace::reserve_available(std::uint64_t size) {
  reserved_for_ = 0;
  if (attempt([&] { reserve_for(size); }).ok()) return;
  for (std::uint64_t spare = reserve_bytes_for(size); spare >= min_reserve_bytes / 2; spare -= spare / 16) {
    if (attempt([&] { files_.reserve(path_, size + spare); }).ok()) return;
  }
}

void ReservedSpace::retry_with_reserve(const std::function<void()>& work,
                                       const std::function<bool(std::uint64_t)>& fits) {
  std::uint64_t size = 0;
  try {
    return work();
  } catch (const DiskFailure& failure) {
    if (!is_out_of_space(failure.number)) throw;
    size = files_.length(path_);
    if (size == 0 || !fits(std::min(size, max_reserve_bytes))) throw;
  }
  reserved_for_ = 0;
  files_.release(path_);
  try {
    work();
  } catch (...) {
    reserve_available(size);
    throw;
  }
}

}  // namespace tabq::broker
