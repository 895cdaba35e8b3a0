/// Disk space that a journal reserves beyond its end, so that it can be replaced on a full disk.
///
/// A journal shrinks only when a new file replaces it, and both must fit meanwhile. So a journal grows only
/// while as much again can be reserved. The journal can then always be rewritten after a reboot, and removing
/// items always frees space.
#pragma once

#include <atomic>
#include <functional>

#include "files.hpp"

namespace tabq::broker {

/// Every call needs the journal's mutex, except disk_is_low().
class ReservedSpace {
 public:
  ReservedSpace(Files& files, std::string path) : files_(files), path_(std::move(path)) {}

  /// Reserves space before the journal grows to `size`. Throws a DiskFailure if there is not enough.
  void reserve_for(std::uint64_t size);
  /// Reserves the space for a journal of length `size`, or as much of it as is free.
  void reserve_available(std::uint64_t size);
  /// Runs `work`. If the disk is full, and `fits` returns true for the size of the reserve, frees the reserve
  /// and runs `work` again. `fits` avoids freeing it in vain, as another program could take the space.
  void retry_with_reserve(const std::function<void()>& work, const std::function<bool(std::uint64_t)>& fits);

  /// Whether the disk was nearly full when the journal last grew.
  [[nodiscard]] bool disk_is_low() const { return disk_is_low_; }

 private:
  Files& files_;
  const std::string path_;
  std::uint64_t reserved_for_ = 0;
  std::atomic<bool> disk_is_low_{false};
};

}  // namespace tabq::broker
