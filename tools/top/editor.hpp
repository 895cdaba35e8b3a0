/// A small editor for text of several lines, with the keys of a shell's prompt.
#pragma once

#include <string>
#include <vector>

#include "display.hpp"
#include "keyboard.hpp"

namespace tabq::cli::top {

class Editor {
 public:
  explicit Editor(std::string text = {}) : text_(std::move(text)), cursor_(text_.size()) {}

  [[nodiscard]] const std::string& text() const { return text_; }
  /// Refuses text that would pass the limit of a prompt.
  void press(const Key& key);
  /// How many rows it needs on `display`, up to `most`.
  int height(const Display& display, int most);
  void draw(Display& display, Rows area, bool focused);

 private:
  /// Where the cursor goes for a key that moves it, or else where it is.
  std::size_t motion(std::string_view key);
  std::size_t vertical(int rows);
  void replace(std::size_t from, std::size_t to, std::string_view text);

  /// Lays out the text as far as `row`, and returns whether there is such a row.
  bool has_row(std::size_t row);
  std::size_t row_at(std::size_t offset);
  std::string_view row_text(std::size_t row);
  int column_at(std::size_t offset);

  std::string text_;
  std::size_t cursor_;
  std::string cut_;
  int columns_ = 80;
  /// Where the first rows start. Only what is needed is laid out, so a key costs little in a long text.
  std::vector<std::size_t> starts_{0};
  std::size_t top_row_ = 0;
};

}  // namespace tabq::cli::top
