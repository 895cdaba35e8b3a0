/// String helpers that the standard library lacks.
#pragma once

#include <algorithm>
#include <bit>
#include <string_view>
#include <vector>

namespace tabq {

/// Returns views of the parts of `text` between separators. There is always at least one, which may be empty.
inline std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  parts.reserve(std::ranges::count(text, separator) + 1);
  for (std::size_t end = 0; (end = text.find(separator)) != text.npos; text.remove_prefix(end + 1)) {
    parts.push_back(text.substr(0, end));
  }
  parts.push_back(text);
  return parts;
}

/// Returns the size of `bytes`, less any UTF-8 character that is cut off at their end.
inline std::size_t complete_utf8_size(std::string_view bytes) {
  for (std::size_t back = 1; back <= std::min<std::size_t>(bytes.size(), 3); ++back) {
    const std::size_t length = std::countl_one(static_cast<unsigned char>(bytes[bytes.size() - back]));
    if (length != 1) return bytes.size() - (length > back && length <= 4 ? back : 0);
  }
  return bytes.size();
}

/// Returns `text` without its trailing spaces, tabs, carriage returns and line feeds.
constexpr std::string_view trim_end(std::string_view text) {
  return text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
}

}  // namespace tabq
