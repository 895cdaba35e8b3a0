/// The rows that have scrolled off the screen, as bytes for a terminal: text, SGR sequences and CRLF.
#pragma once

#include <algorithm>

#include "row.hpp"

namespace tabq::term {

class Scrollback {
 public:
  /// Counts bytes from the start of the run, so it stays good when old rows are dropped.
  using Offset = std::uint64_t;
  /// It keeps at least this much, and little over twice as much.
  static constexpr std::size_t kept_bytes = std::size_t{256} << 10;

  void push(const Row& row) {
    row.encode(bytes_, static_cast<int>(row.glyphs.size()));
    end_row(!row.wrapped);
  }

  /// `text` has no control characters.
  void push_line(std::string_view text) {
    if (line_start_ != end()) end_row(true);
    bytes_ += text;
    end_row(true);
  }

  /// Puts the lines of an earlier run in front. They are never dropped. Call it before any push.
  void prepend_scrollback(std::string_view lines) {
    for (const char byte : lines) earlier_.append(byte == '\n' ? "\r" : "") += byte;
    line_start_ = begin_ = earlier_.size();
  }

  void clear() {
    line_start_ = begin_ = end();
    bytes_.clear();
    older_ = 0;
  }

  [[nodiscard]] Offset end() const { return begin_ + bytes_.size(); }
  /// Before end() if the last row runs on into the screen.
  [[nodiscard]] Offset line_start() const { return line_start_; }
  /// As much as is still kept.
  [[nodiscard]] std::string since(Offset offset) const {
    return earlier_.substr(std::min<Offset>(offset, earlier_.size()))
        .append(bytes_, std::max(offset, begin_) - begin_);
  }

 private:
  void end_row(bool ends_line) {
    if (ends_line) {
      bytes_ += "\r\n";
      line_start_ = end();
    }
    if (bytes_.size() - older_ < kept_bytes) return;
    bytes_.erase(0, older_);
    begin_ += older_;
    older_ = bytes_.size();
  }

  std::string earlier_;
  std::string bytes_;
  std::size_t older_ = 0;  ///< The part to drop next. It ends with a row.
  Offset begin_ = 0;
  Offset line_start_ = 0;
};

}  // namespace tabq::term
