#include "tabq/clock.hpp"

#include <algorithm>
#include <atomic>

/// Defined only by the fake clock that tests load with LD_PRELOAD. Otherwise its address is null.
extern "C" [[gnu::weak, gnu::visibility("default")]] const void* tabq_driven_time();

namespace tabq::clock {
namespace {

struct Driven {
  std::atomic<std::int64_t> monotonic_ms;
  std::atomic<std::int64_t> utc_ms;
};

const Driven* driven() {
  if (&tabq_driven_time == nullptr) return nullptr;
  static const auto* const times = static_cast<const Driven*>(tabq_driven_time());
  return times;
}

}  // namespace

Millis monotonic() {
  if (const Driven* test = driven()) return Millis(test->monotonic_ms.load());
  return std::chrono::floor<Millis>(std::chrono::steady_clock::now().time_since_epoch());
}

Time utc() {
  if (const Driven* test = driven()) return Time(Millis(test->utc_ms.load()));
  return std::chrono::floor<Millis>(std::chrono::system_clock::now());
}

Millis nap(Millis wait) { return std::clamp(wait, Millis(1), Millis(driven() != nullptr ? 10 : 1000)); }

}  // namespace tabq::clock
