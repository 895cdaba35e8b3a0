#include "fail.hpp"

#include <new>
#include <system_error>

#include "tabq/printable.hpp"

namespace tabq {

void throw_failure(Code code, std::string_view message) { throw Failure(code, printable(message)); }

void fail_errno(std::string_view action, std::string_view object, Code code) {
  fail(code, "cannot {}{}{}: {}", action, object.empty() ? "" : " ", object, errno_text());
}

std::string errno_text(int number) { return std::generic_category().message(number); }

std::string grouped(std::uint64_t number) {
  return number < 1000 ? std::to_string(number)
                       : fmt::format("{},{:03}", grouped(number / 1000), number % 1000);
}

Error current_error() noexcept {
  try {
    try {
      throw;
    } catch (const Failure& failure) {
      return failure.error();
    } catch (const std::bad_alloc&) {
      throw;
    } catch (const std::exception& other) {
      return {Code::system, printable(other.what())};
    }
  } catch (...) {
    return {Code::system, "out of memory"};  // Short enough to need no allocation.
  }
}

}  // namespace tabq
