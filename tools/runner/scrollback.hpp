/// The rows that have scrolled off the screen, as bytes for a terminal: text, SGR sequences and CRLF.
#pragma once

#include <algorithm>

#include "row.hpp"

namespace tabq::runner {

class Scrollback {
 public:
  /// Counts bytes from the start of the run, so it stays good when old rows are dropped.
  using Offset = std::uint64_t;
  /// It keeps at least this much, and little over twice as much.
  static constexpr std::size_t kept_bytes = std::size_t{256} << 10;

  void push(const Row& row) {
    row.encode(bytes_, static_cast<int>(row.glyphs.size()));
    if (!row.wrapped) {
      bytes_ += "\r\n";
      line_start_ = end();
    }
    if (bytes_.size() - older_ < kept_bytes) return;
    bytes_.erase(0, older_);
    begin_ += older_;
    older_ = bytes_.size();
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
  [[nodiscard]] std::string_view since(Offset offset) const {
    return std::string_view(bytes_).substr(std::max(offset, begin_) - begin_);
  }

 private:
  std::string bytes_;
  std::size_t older_ = 0;  ///< The part to drop next. It ends with a row.
  Offset begin_ = 0;
  Offset line_start_ = 0;
};

}  // namespace tabq::runner
