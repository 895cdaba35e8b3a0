/// Small questions about text on a screen.
#pragma once

#include <algorithm>

#include "tools/agents/terminal/profiles/profile.hpp"
#include "tools/term/screen/emulator.hpp"

namespace tabq::agents {

inline bool blank(std::string_view text) { return text.find_first_not_of(' ') == text.npos; }
inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

inline std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \n"), text.size()));
  return text.substr(0, text.find_last_not_of(" \n") + 1);
}

/// Without spaces and control characters, as agents wrap and indent text.
inline std::string without_spaces(std::string text) {
  std::erase_if(text, [](unsigned char byte) { return byte <= ' '; });
  return text;
}

/// The first of `marks` that `text` starts with, or null.
inline const std::string* starting(std::string_view text, const Strings& marks) {
  const auto found = std::ranges::find_if(marks, [&](const auto& mark) { return text.starts_with(mark); });
  return found == marks.end() ? nullptr : &*found;
}

/// A row's text from a place up to the column `end`.
inline std::string text_from(const term::Emulator& screen, term::Position from,
                             int end = term::max_size.columns) {
  std::string text;
  for (; from.column < std::min(end, screen.size().columns); ++from.column) text += screen.cell(from).text;
  return text;
}

}  // namespace tabq::agents
