#include "alternate_text.hpp"

#include <algorithm>

namespace tabq::term {
namespace {

std::string text_of_row(const Row& row) { return row.text(static_cast<int>(row.glyphs.size())); }

/// Removes what depends on the screen's width: spaces, and the box-drawing characters U+2500 to U+259F.
std::string without_layout(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const auto three = text.substr(0, 3);
    const bool border = three.size() == 3 && three >= "\u2500" && three <= "\u259f";
    if (!border && text[0] != ' ') result += text[0];
    text.remove_prefix(border ? 3 : 1);
  }
  return result;
}

}  // namespace

void AlternateText::remember(const std::vector<Row>& screen) {
  lines_ = missing_from(screen);
  for (const Row& row : screen) {
    if (auto text = text_of_row(row); !without_layout(text).empty()) lines_.push_back(std::move(text));
  }
  if (lines_.size() > max_lines) lines_.erase(lines_.begin(), lines_.end() - max_lines);
}

AlternateText::Lines AlternateText::missing_from(const std::vector<Row>& screen) const {
  if (lines_.empty()) return {};
  std::string shown;
  for (const Row& row : screen) shown += without_layout(text_of_row(row));
  Lines missing;
  std::ranges::copy_if(lines_, std::back_inserter(missing),
                       [&](const auto& line) { return shown.find(without_layout(line)) == shown.npos; });
  return missing;
}

}  // namespace tabq::term
