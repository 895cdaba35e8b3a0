/// The rows that have scrolled off the screen, as bytes for a terminal: text, SGR sequences and CRLF.
#pragma once

#include <algorithm>

#include "row.hpp"

namespace tabq::term {

class Scrollback {
 public:
  /// Counts bytes from the first that was ever added, so an offset stays valid when old rows are dropped.
  using Offset = std::uint64_t;
  /// The newest bytes are kept: at least this many, and at most a little over twice as many.
  static constexpr std::size_t kept_bytes = std::size_t{256} << 10;

  void push(const Row& row) {
    row.encode(bytes_, static_cast<int>(row.glyphs.size()));
    end_row(!row.wrapped);
  }

  /// `text` must have no control characters.
  void push_line(std::string_view text) {
    if (line_start_ != end()) end_row(true);
    bytes_ += text;
    end_row(true);
  }

  /// Puts the lines of an earlier run in front, where they are never dropped. Call before any push.
  void prepend(std::string_view lines) {
    for (const char byte : lines) previous_run_.append(byte == '\n' ? "\r" : "") += byte;
    line_start_ = begin_ = previous_run_.size();
  }

  void clear() {
    line_start_ = begin_ = end();
    bytes_.clear();
    bytes_to_drop_ = 0;
  }

  [[nodiscard]] Offset end() const { return begin_ + bytes_.size(); }
  /// Returns where the last, unfinished line starts: end(), unless the last row continues on screen.
  [[nodiscard]] Offset line_start() const { return line_start_; }
  /// Returns the bytes from `offset` on, without any that have been dropped.
  [[nodiscard]] std::string since(Offset offset) const {
    return previous_run_.substr(std::min<Offset>(offset, previous_run_.size()))
        .append(bytes_, std::max(offset, begin_) - begin_);
  }

 private:
  void end_row(bool ends_line) {
    if (ends_line) {
      bytes_ += "\r\n";
      line_start_ = end();
    }
    if (bytes_.size() - bytes_to_drop_ < kept_bytes) return;
    bytes_.erase(0, bytes_to_drop_);
    begin_ += bytes_to_drop_;
    bytes_to_drop_ = bytes_.size();
  }

  std::string previous_run_;  ///< The lines of an earlier run.
  std::string bytes_;
  std::size_t bytes_to_drop_ = 0;  ///< How many bytes to drop next: always whole rows.
  Offset begin_ = 0;               ///< The offset of bytes_[0].
  Offset line_start_ = 0;
};

}  // namespace tabq::term
