#include "tabq/clock.hpp"

#include <fcntl.h>
#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>

#include "base/fd.hpp"

namespace tabq::clock {
namespace {

struct Driven {
  std::atomic<std::int64_t> monotonic_ms;
  std::atomic<std::int64_t> utc_ms;
};

const Driven* driven() {
  static const Driven* const mapped = []() -> const Driven* {
    const char* path = std::getenv("TABQ_TEST_CLOCK");
    if (path == nullptr) return nullptr;
    const Fd file(::open(path, O_RDONLY | O_CLOEXEC));
    if (!file || file.stat().st_size < static_cast<off_t>(sizeof(Driven))) return nullptr;
    void* at = ::mmap(nullptr, sizeof(Driven), PROT_READ, MAP_SHARED, file.get(), 0);
    return at == MAP_FAILED ? nullptr : static_cast<const Driven*>(at);
  }();
  return mapped;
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
