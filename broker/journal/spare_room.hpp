/// Room that a journal sets aside beyond its end, so that it can be replaced on a full disk.
///
/// A journal shrinks only when a new file takes its place, and both must fit meanwhile. So a journal grows
/// only while there is room for as much again. Whatever it holds can then be written once more after a
/// reboot, and a removal always gives room back.
#pragma once

#include <atomic>
#include <functional>

#include "files.hpp"

namespace tabq::broker {

/// For the thread that holds the journal's lock.
class SpareRoom {
 public:
  SpareRoom(Files& files, std::string path) : files_(files), path_(std::move(path)) {}

  /// Call it before the journal grows to `size`. Throws a DiskFailure if that would leave too little room.
  void cover(std::uint64_t size);
  /// Takes the room for a journal of this length, or as much of it as there is.
  void take(std::uint64_t size);
  /// Runs `work`. If that finds the disk full, and `fits(bytes)` says that so many would do, it runs it again
  /// with the spare room given back. Other programs may take that room meanwhile, so it is not tried in vain.
  void spend_on(const std::function<void()>& work, const std::function<bool(std::uint64_t)>& fits);

  /// Whether the disk was nearly full when the journal last grew. Any thread may call it.
  [[nodiscard]] bool scarce() const { return scarce_; }

 private:
  Files& files_;
  const std::string path_;
  std::uint64_t covered_ = 0;
  std::atomic<bool> scarce_{false};
};

}  // namespace tabq::broker
