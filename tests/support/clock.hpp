/// Including this freezes the clock of tabq/clock.hpp until advance(), in this program and those it starts.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <string>

#include "tabq/clock.hpp"

namespace tabq::test {

class DrivenClock {
 public:
  DrivenClock() {
    const int file = ::memfd_create("clock", MFD_CLOEXEC);
    if (::ftruncate(file, sizeof(Times)) != 0) std::abort();
    times_ = static_cast<Times*>(::mmap(nullptr, sizeof(Times), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0));
    times_->monotonic_ms = 1'000'000;
    times_->utc_ms = 1'800'000'000'000;
    const std::string shared = "/proc/" + std::to_string(::getpid()) + "/fd/" + std::to_string(file);
    ::setenv("TABQ_TEST_CLOCK", shared.c_str(), 1);
#ifdef TABQ_DRIVEN_CLOCK_LIBRARY  // Tests that start programs link tabq_test_support, which defines it.
    ::setenv("LD_PRELOAD", TABQ_DRIVEN_CLOCK_LIBRARY, 1);
#endif
  }

  void advance(Millis by) {
    times_->monotonic_ms += by.count();
    step_utc(by);
  }

  /// Moves the wall clock alone, as setting the date or a suspend does.
  void step_utc(Millis by) { times_->utc_ms += by.count(); }

  [[nodiscard]] const void* times() const { return times_; }

 private:
  struct Times {
    std::atomic<std::int64_t> monotonic_ms;
    std::atomic<std::int64_t> utc_ms;
  };
  Times* times_;
};

inline DrivenClock driven_clock;

}  // namespace tabq::test

/// The hook that tabq/clock.hpp looks for. Programs that this one starts get it from driven_clock.c.
extern "C" [[gnu::used]] inline const void* tabq_driven_time() { return tabq::test::driven_clock.times(); }
