/// Throws and catches tabq's one exception type, Failure.
///
/// Internal code throws, so that a transaction rolls back as the stack unwinds. Each public function wraps
/// its work in attempt(), which turns the exception into a Result.
#pragma once

#include <fmt/format.h>

#include <cerrno>
#include <string>
#include <type_traits>

#include "tabq/result.hpp"

namespace tabq {

[[noreturn]] void throw_failure(Code code, std::string_view message);

/// Throws a Failure with a formatted message. The message passes through printable(), so the arguments need
/// no escaping.
template <class... Args>
[[noreturn, gnu::cold, gnu::noinline]] void fail(Code code, fmt::format_string<Args...> format,
                                                 Args&&... args) {
  throw_failure(code, fmt::format(format, std::forward<Args>(args)...));
}

/// Throws a Failure that says "cannot ACTION OBJECT: " and the text of errno. `object` may be empty.
[[noreturn]] void fail_errno(std::string_view action, std::string_view object = {}, Code code = Code::system);

/// Returns `result`, the return value of a system call. If it is negative, calls fail_errno() instead.
template <class T>
T checked(T result, std::string_view action, std::string_view object = {}) {
  if (result < 0) fail_errno(action, object);
  return result;
}

/// A thread-safe strerror().
std::string errno_text(int number = errno);

/// Formats a number with commas: 1000000 becomes "1,000,000".
std::string grouped(std::uint64_t number);

/// Converts the exception being handled to an Error. Call it only inside a catch block.
Error current_error() noexcept;

/// Calls `work`, and returns its value, or any exception that it throws as an Error.
template <class F>
auto attempt(F&& work) noexcept -> Result<std::invoke_result_t<F>> {
  try {
    if constexpr (std::is_void_v<std::invoke_result_t<F>>) {
      work();
      return {};
    } else {
      return work();
    }
  } catch (...) {
    return current_error();
  }
}

}  // namespace tabq
