/// A state directory that lasts as long as this object, or as this process's program if that ends first. Its
/// broker ends, and deletes its segments, when the directory has gone.
#pragma once

#include "base/os/fd.hpp"
#include "tabq/tabq.hpp"

namespace tabq::hub {

class ScratchInstance {
 public:
  /// Throws a Failure.
  ScratchInstance();
  ScratchInstance(const ScratchInstance&) = delete;
  ScratchInstance& operator=(const ScratchInstance&) = delete;
  ~ScratchInstance();

  [[nodiscard]] const Instance& instance() const { return instance_; }

 private:
  Instance instance_;
  Fd lifeline_;  ///< A shell deletes the directory once this is closed.
  Fd broker_;    ///< A pidfd.
};

}  // namespace tabq::hub
