/// Gives the hold `disk` to the tabs that wait for a disk that does not answer.
///
/// The threads that write are stuck then, so another must call this. No sync fails by it: a slow disk gets
/// its time, and the journal lifts the hold when the write returns.
#pragma once

#include <map>

#include "tabs.hpp"

namespace tabq::broker {

/// For one thread.
class DiskWatchdog {
 public:
  void check(Tabs& tabs);

 private:
  struct Waiting {
    Revision synced;
    ring::Steady::time_point since;
  };
  std::map<std::uint64_t, Waiting> waiting_;  ///< The tabs with unsaved changes, by segment.
};

}  // namespace tabq::broker
