/// What every call of the C interface goes through: errors become codes, and a closed tab is not touched.
#pragma once

#include <atomic>
#include <type_traits>

#include "base/text/fail.hpp"
#include "tabq.h"
#include "tabq/tabq.hpp"

namespace tabq::c {

inline constexpr auto closed_code = static_cast<Code>(-TABQ_CLOSED);

/// Keeps the message of the exception being handled for this thread, and returns its code.
tabq_result note_failure() noexcept;

template <class Work>
tabq_result call(Work&& work) noexcept {
  try {
    if constexpr (std::is_void_v<std::invoke_result_t<Work>>) {
      work();
      return 0;
    } else {
      return static_cast<tabq_result>(work());
    }
  } catch (...) {
    return note_failure();
  }
}

template <class T>
T& required(T* pointer, const char* what) {
  if (pointer == nullptr) fail(Code::invalid, "{} is NULL", what);
  return *pointer;
}

}  // namespace tabq::c

/// A Tab that one thread may close while others use it. The last call to return destroys it.
struct tabq_tab {
 public:
  /// Keeps the Tab open while it lives, or throws if it is closed.
  class Use {
   public:
    explicit Use(tabq_tab& handle);
    Use(const Use&) = delete;
    ~Use();
    [[nodiscard]] tabq::Tab& tab() const { return *handle_.tab_.load(std::memory_order_relaxed); }

   private:
    tabq_tab& handle_;
  };

  explicit tabq_tab(tabq::Tab tab);
  tabq_tab(const tabq_tab&) = delete;
  ~tabq_tab();

  void close() noexcept;

  const std::string name;

 private:
  bool enter() noexcept;
  void leave() noexcept;

  std::atomic<tabq::Tab*> tab_;
  /// From the top: the fork generation (32 bits), whether it is closed, and the calls in that generation.
  /// A forked child so starts its count afresh, without the calls of threads that it does not have.
  std::atomic<std::uint64_t> state_{0};
};

namespace tabq::c {

template <class Work>
tabq_result call(tabq_tab* handle, Work&& work) noexcept {
  return call([&] {
    const tabq_tab::Use use(required(handle, "the tab"));
    return work(use.tab());
  });
}

/// Runs `work(tab, timeout)` until it finds something, in slices, so that closing the tab ends the wait.
template <class Work>
tabq_result wait(tabq_tab* handle, std::int64_t timeout_ms, Work&& work) noexcept {
  constexpr std::int64_t slice_ms = 100;
  for (;; timeout_ms -= timeout_ms < 0 ? 0 : slice_ms) {
    const bool last = timeout_ms >= 0 && timeout_ms <= slice_ms;
    const Millis slice(last ? timeout_ms : slice_ms);
    const tabq_result result = call(handle, [&](Tab& tab) { return work(tab, slice); });
    if (result != 0 || last) return result;
  }
}

}  // namespace tabq::c
