#include "editor.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "glyphs.hpp"
#include "tools/cli_common/args.hpp"

namespace tabq::cli::top {
namespace {

constexpr int margin = 3;
constexpr int page_rows = 8;
constexpr std::string_view blanks = " \t\n";

const std::map<std::string_view, std::string_view> aliases{
    {"ctrl-b", "left"},        {"ctrl-f", "right"},        {"ctrl-p", "up"},       {"ctrl-n", "down"},
    {"ctrl-a", "home"},        {"ctrl-e", "end"},          {"alt-b", "ctrl-left"}, {"alt-f", "ctrl-right"},
    {"alt-left", "ctrl-left"}, {"alt-right", "ctrl-right"}};

/// Each of these erases as far as a motion goes.
const std::map<std::string_view, std::string_view> erasers{
    {"backspace", "left"},   {"shift-backspace", "left"}, {"delete", "right"},
    {"ctrl-d", "right"},     {"ctrl-w", "ctrl-left"},     {"alt-backspace", "ctrl-left"},
    {"alt-d", "ctrl-right"}, {"ctrl-u", "home"},          {"ctrl-k", "end"}};

}  // namespace

void Editor::press(const Key& key) {
  const auto& name = key.name;
  if (name == "ctrl-j" || name == "alt-enter" || name == "shift-enter" || name == "ctrl-enter") {
    replace(cursor_, cursor_, "\n");
  } else if (!key.text.empty() || name == "ctrl-y") {
    replace(cursor_, cursor_, key.text.empty() ? cut_ : key.text);
  } else if (const auto eraser = erasers.find(name); eraser != erasers.end()) {
    const auto [from, to] = std::minmax({cursor_, motion(eraser->second)});
    if (eraser->second != "left" && eraser->second != "right") cut_ = text_.substr(from, to - from);
    replace(from, to, "");
  } else {
    cursor_ = motion(aliases.contains(name) ? aliases.at(name) : std::string_view(name));
  }
}

std::size_t Editor::motion(std::string_view key) {
  const std::string_view text = text_;
  const auto before = text.substr(0, cursor_);
  if (key == "home") return before.rfind('\n') + 1;
  if (key == "end") return std::min(text.find('\n', cursor_), text.size());
  if (key == "ctrl-home") return 0;
  if (key == "ctrl-end") return text.size();
  if (key == "up" || key == "down") return vertical(key == "up" ? -1 : 1);
  if (key == "page-up" || key == "page-down") return vertical(key == "page-up" ? -page_rows : page_rows);
  if (key == "ctrl-left")
    return before.substr(0, before.find_last_not_of(blanks) + 1).find_last_of(blanks) + 1;
  if (key == "ctrl-right") {
    return std::min(text.find_first_of(blanks, text.find_first_not_of(blanks, cursor_)), text.size());
  }
  if (key == "right" && cursor_ < text.size()) return cursor_ + first_glyph(text.substr(cursor_)).bytes;
  if (key != "left" || cursor_ == 0) return cursor_;
  for (auto at = starts_[row_at(cursor_ - 1)];;) {
    const auto next = at + first_glyph(text.substr(at)).bytes;
    if (next >= cursor_) return at;
    at = next;
  }
}

std::size_t Editor::vertical(int rows) {
  const auto row = static_cast<std::ptrdiff_t>(row_at(cursor_)) + rows;
  if (row < 0) return 0;
  if (!has_row(row)) return text_.size();
  int columns = column_at(cursor_);
  // The offset after a full row's last glyph belongs to the next row.
  const auto end = has_row(row + 1) ? starts_[row + 1] : SIZE_MAX;
  auto at = starts_[row];
  while (at < text_.size()) {
    const auto glyph = first_glyph(std::string_view(text_).substr(at));
    columns -= glyph.columns;
    if (columns < 0 || at + glyph.bytes >= end) break;
    at += glyph.bytes;
  }
  return at;
}

void Editor::replace(std::size_t from, std::size_t to, std::string_view text) {
  if (text_.size() - (to - from) + text.size() > limits::prompt_bytes) {
    refuse("that would pass the prompt limit of 1 MiB; put the text in a file and name it in a prompt");
  }
  // A word that changes may move up to the row before its own.
  const auto kept = std::ranges::upper_bound(starts_, from) - starts_.begin();
  starts_.resize(std::max<std::ptrdiff_t>(kept - 2, 1));
  text_.replace(from, to - from, text);
  cursor_ = from + text.size();
}

bool Editor::has_row(std::size_t row) {
  while (starts_.size() <= row) {
    const auto rest = std::string_view(text_).substr(starts_.back());
    const auto size = first_row(rest, columns_);
    if (size == rest.size() && !rest.ends_with('\n')) return false;
    starts_.push_back(starts_.back() + size);
  }
  return true;
}

std::size_t Editor::row_at(std::size_t offset) {
  while (starts_.back() <= offset && has_row(starts_.size())) continue;
  return std::ranges::upper_bound(starts_, offset) - starts_.begin() - 1;
}

std::string_view Editor::row_text(std::size_t row) {
  const auto end = has_row(row + 1) ? starts_[row + 1] : text_.size();
  const auto text = std::string_view(text_).substr(starts_[row], end - starts_[row]);
  return text.substr(0, text.find('\n'));
}

int Editor::column_at(std::size_t offset) {
  const auto row = row_at(offset);
  return columns_of(row_text(row).substr(0, offset - starts_[row]));
}

int Editor::height(const Display& display, int most) {
  const int columns = std::max(display.columns() - margin - 1, 1);
  if (std::exchange(columns_, columns) != columns) starts_.resize(1);
  return has_row(most) ? most : static_cast<int>(starts_.size());
}

void Editor::draw(Display& display, Rows area, bool focused) {
  if (area.count == 0) return;
  const std::size_t rows = area.count;
  const auto cursor_row = row_at(cursor_);
  top_row_ = std::clamp(top_row_, std::max(cursor_row + 1, rows) - rows, cursor_row);
  while (top_row_ > 0 && !has_row(top_row_ + rows - 1)) --top_row_;
  for (int i = 0; i < area.count && has_row(top_row_ + i); ++i) {
    display.put(area.top + i, margin, row_text(top_row_ + i));
  }
  if (has_row(top_row_ + rows)) display.put(area.top + area.count - 1, 1, "↓", Style::dim);
  display.put(area.top, 1, top_row_ == 0 ? ">" : "↑", focused ? Style::bold : Style::dim);
  if (focused) {
    display.place_cursor(area.top + static_cast<int>(cursor_row - top_row_), margin + column_at(cursor_));
  }
}

}  // namespace tabq::cli::top
