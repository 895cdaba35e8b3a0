/// Inside tabq a failure is thrown, so that a transaction unwinds by itself. attempt() turns it into a
/// Result at each public boundary.
#pragma once

#include <fmt/format.h>

#include <new>
#include <string>
#include <type_traits>

#include "tabq/result.hpp"

namespace tabq {

[[noreturn]] void throw_failure(Code code, std::string_view message);

template <class... Args>
[[noreturn, gnu::cold, gnu::noinline]] void fail(Code code, fmt::format_string<Args...> format,
                                                 Args&&... args) {
  throw_failure(code, fmt::format(format, std::forward<Args>(args)...));
}

/// Throws "cannot ACTION PATH: " and the text of errno.
[[noreturn]] void fail_errno(std::string_view action, std::string_view path, Code code = Code::system);

std::string errno_text(int number);

/// 1000000 as "1,000,000".
std::string grouped(std::uint64_t number);

/// The exception being handled, as an Error.
Error current_error() noexcept;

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
