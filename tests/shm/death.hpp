/// Stops a call at each of its stores to shared memory, and shows what a death there would leave.
#pragma once

#include <linux/futex.h>

#include <cstring>
#include <functional>

#include "base/text/fail.hpp"
#include "shm/ring/guard.hpp"

namespace tabq::test {

/// What ring::store_hook(), in death_test.cpp, calls.
inline std::function<void()> at_store;

template <class Work>
void with_hook(std::function<void()> hook, const Work& work) {
  at_store = std::move(hook);
  const Result<> done = attempt(work);
  at_store = nullptr;
  done.value();
}

inline void copy_as_if_killed(const ring::Segment& from, ring::Segment& to) {
  const auto size = static_cast<std::size_t>(from.file().stat().st_size);
  if (to.file().stat().st_size < static_cast<off_t>(size) && to.reserve_memory(0, size) != 0)
    fail_errno("grow", "a copy");
  constexpr std::size_t start = sizeof(ring::Identity);
  std::memcpy(to.base() + start, from.base() + start, size - start);
  for (ring::End* end : {&to.header().producers, &to.header().consumers}) {
    if (ring::lock_word(end->mutex) != 0) end->mutex.__data.__lock = FUTEX_OWNER_DIED;
  }
}

}  // namespace tabq::test
