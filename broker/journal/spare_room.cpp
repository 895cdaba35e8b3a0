#include "spare_room.hpp"

#include <algorithm>

#include "base/text/fail.hpp"
#include "tabq/types.hpp"

namespace tabq::broker {
namespace {

/// For the zeros that end a new file.
constexpr std::uint64_t least_spare_room = 48 << 10;
/// More than a tab with no items takes, with all its history.
constexpr std::uint64_t most_spare_room = 2 * limits::history_bytes;

std::uint64_t spare_room_for(std::uint64_t size) {
  return std::min(size, most_spare_room) + least_spare_room;
}

}  // namespace

void SpareRoom::cover(std::uint64_t size) {
  if (size <= covered_) return;
  // In steps, so that few writes pay for it.
  size += std::clamp<std::uint64_t>(size / 8, 32 << 10, 1 << 20);
  scarce_ = files_.short_of_room(path_);
  files_.reserve(path_, size + spare_room_for(size));
  covered_ = size;
}

void SpareRoom::take(std::uint64_t size) {
  covered_ = 0;
  if (attempt([&] { cover(size); }).ok()) return;
  for (std::uint64_t spare = spare_room_for(size); spare >= least_spare_room / 2; spare -= spare / 16) {
    if (attempt([&] { files_.reserve(path_, size + spare); }).ok()) return;
  }
}

void SpareRoom::spend_on(const std::function<void()>& work, const std::function<bool(std::uint64_t)>& fits) {
  std::uint64_t size = 0;
  try {
    return work();
  } catch (const DiskFailure& failure) {
    if (!is_out_of_room(failure.number)) throw;
    size = files_.length(path_);
    if (size == 0 || !fits(std::min(size, most_spare_room))) throw;
  }
  covered_ = 0;
  files_.release(path_);
  try {
    work();
  } catch (...) {
    take(size);
    throw;
  }
}

}  // namespace tabq::broker
