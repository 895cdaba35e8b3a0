/// The wrappers around every C function: they turn exceptions into error codes, and keep a tab's handle
/// open for the length of a call.
#pragma once

#include <atomic>
#include <functional>
#include <type_traits>

#include "base/text/fail.hpp"
#include "clients/cpp/forks.hpp"
#include "tabq.h"
#include "tabq/tabq.hpp"

namespace tabq::c {

/// Saves the current exception's message for tabq_error_message(), and returns its code.
tabq_result save_error() noexcept;

/// Returns the error for a handle that is NULL or closed.
tabq_result refuse_handle(const tabq_tab* handle) noexcept;

/// Runs `work`, which returns nothing, a number, or a Result of either.
template <class Work>
tabq_result call(Work&& work) noexcept {
  try {
    if constexpr (requires { work().value(); }) {
      return call([&] { return work().value(); });
    } else if constexpr (std::is_void_v<decltype(work())>) {
      work();
      return 0;
    } else {
      return static_cast<tabq_result>(work());
    }
  } catch (...) {
    return save_error();
  }
}

template <class T>
T& required(T* pointer, const char* what) {
  if (pointer == nullptr) fail(Code::invalid, "{} is NULL", what);
  return *pointer;
}

}  // namespace tabq::c

/// A Tab that one thread may close while others use it. After close(), the last call to return
/// destroys the Tab.
struct tabq_tab {
 public:
  explicit tabq_tab(tabq::Tab tab);
  tabq_tab(const tabq_tab&) = delete;
  ~tabq_tab();

  /// Keeps the Tab open until leave(). Returns false if the handle is closed.
  bool enter() noexcept {
    const std::uint64_t generation = tabq::client::fork_generation.load(std::memory_order_relaxed);
    std::uint64_t state = state_.load();
    do {
      if ((state & closed_bit) != 0) return false;
    } while (
        !state_.compare_exchange_weak(state, (state >> 32 == generation ? state : generation << 32) + 1));
    return true;
  }

  void leave() noexcept {
    if (static_cast<std::uint32_t>(state_.fetch_sub(1)) == closed_bit + 1) delete tab_.exchange(nullptr);
  }

  void close() noexcept;
  [[nodiscard]] tabq::Tab& tab() const { return *tab_.load(std::memory_order_relaxed); }

  const std::string name;

 private:
  static constexpr std::uint64_t closed_bit = std::uint64_t{1} << 31;

  std::atomic<tabq::Tab*> tab_;
  /// Bits 63-32: the fork generation. Bit 31: closed. Bits 30-0: the calls in progress in that generation.
  /// A forked child has a new generation, so it does not count the calls of its parent's other threads.
  std::atomic<std::uint64_t> state_{0};
};

namespace tabq::c {

/// Runs `work(tab, arguments...)`. `work` may be a method of Tab.
template <class Work, class... Arguments>
tabq_result call(tabq_tab* handle, Work&& work, Arguments... arguments) noexcept {
  if (handle == nullptr || !handle->enter()) return refuse_handle(handle);
  const tabq_result result = call([&] { return std::invoke(work, handle->tab(), arguments...); });
  handle->leave();
  return result;
}

/// Repeats `work(tab, slice)` until it returns nonzero or the timeout passes. The slices are short, so that
/// closing the tab ends the wait.
template <class Work>
tabq_result wait(tabq_tab* handle, std::int64_t timeout_ms, Work&& work) noexcept {
  constexpr std::int64_t slice_ms = 100;
  for (;; timeout_ms -= timeout_ms < 0 ? 0 : slice_ms) {
    const bool last = timeout_ms >= 0 && timeout_ms <= slice_ms;
    const Millis slice(last ? timeout_ms : slice_ms);
    const tabq_result result = call(handle, work, slice);
    if (result != 0 || last) return result;
  }
}

}  // namespace tabq::c
