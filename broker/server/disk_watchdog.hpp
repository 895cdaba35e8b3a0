/// Sets the hold `disk` on tabs whose journal writes are waiting for a hung disk.
///
/// The writing threads are blocked then, so another thread must call check(). No sync fails because of the
/// hold: a slow disk may take as long as it needs, and the journal clears the hold when the write returns.
#pragma once

#include <map>

#include "broker/tabs/tabs.hpp"

namespace tabq::broker {

/// Not thread-safe.
class DiskWatchdog {
 public:
  void check(Tabs& tabs);

 private:
  struct Waiting {
    Revision synced;
    ring::Steady::time_point since;
  };
  std::map<std::uint64_t, Waiting> waiting_;  ///< By segment id.
};

}  // namespace tabq::broker
