#include "arguments.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>

namespace tabq::c {

Attributes attributes(const tabq_attribute* first, std::size_t count) {
  Attributes all;
  for (const tabq_attribute& each : array(first, count, "the array of attributes"))
    all[text(each.tag, "a tag")] = bytes(each.value);
  return all;
}

void read_sized(const void* given, void* into, std::size_t size, std::size_t first_size) {
  constexpr std::size_t largest = 4096;
  const std::size_t claimed = *static_cast<const std::size_t*>(given);
  if (claimed < first_size || claimed > largest)
    fail(Code::invalid, "a struct gives its size as {}; set `size` to its sizeof, {}", claimed, size);
  if (bytes(given, claimed).find_first_not_of('\0', size) != std::string_view::npos)
    fail(Code::invalid, "a struct sets a field that libtabq {} does not know; upgrade it", TABQ_VERSION);
  std::memcpy(into, given, std::min(size, claimed));
}

std::size_t index_of(const char* given, const char* what, std::span<const std::string_view> names) {
  const auto found = std::find(names.begin(), names.end(), text(given, what));
  if (found == names.end())
    fail(Code::invalid, "{} is \"{}\"; it must be one of {}", what, given, fmt::join(names, ", "));
  return found - names.begin();
}

}  // namespace tabq::c
