/// String helpers for the text of a screen.
#pragma once

#include <algorithm>

#include "tools/agents/terminal/profiles/profile.hpp"

namespace tabq::agents {

inline bool blank(std::string_view text) { return text.find_first_not_of(' ') == text.npos; }
inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

inline std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \n"), text.size()));
  return text.substr(0, text.find_last_not_of(" \n") + 1);
}

/// Removes spaces and control characters, so that text compares equal however an agent has wrapped it.
inline std::string without_spaces(std::string text) {
  std::erase_if(text, [](unsigned char byte) { return byte <= ' '; });
  return text;
}

/// Returns the first of `marks` that `text` starts with, or null.
inline const std::string* find_prefix(std::string_view text, const Strings& marks) {
  const auto found = std::ranges::find_if(marks, [&](const auto& mark) { return text.starts_with(mark); });
  return found == marks.end() ? nullptr : &*found;
}
inline bool starts_with_any(std::string_view text, const Strings& marks) {
  return find_prefix(text, marks) != nullptr;
}

}  // namespace tabq::agents
