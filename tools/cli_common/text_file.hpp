/// Reads a user's text file as numbered lines, and reports errors by file and line.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tabq::cli {

inline constexpr std::string_view no_break_space = "\xC2\xA0";

/// A range of lines, inclusive. Lines count from 1.
struct Range {
  std::size_t first = 0;
  std::size_t last = 0;
};

class TextFile {
 public:
  /// Reads `path`, or standard input for "-". Drops a BOM, and turns CRLF and CR into LF. Throws for UTF-16
  /// and binary files. Messages use `name`, if given, in place of the path.
  explicit TextFile(const std::string& path, const std::optional<std::string>& name = {});
  /// Makes a rewritten copy of `other`. `text` must keep the line numbers.
  TextFile(const TextFile& other, std::string text);
  TextFile(const TextFile&) = delete;
  TextFile& operator=(const TextFile&) = delete;

  /// The name for messages, already escaped.
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::string_view text() const { return text_; }
  [[nodiscard]] std::size_t lines() const { return starts_.size() - 1; }
  /// Returns a line without its newline.
  [[nodiscard]] std::string_view line(std::size_t number) const { return text({number, number}); }
  [[nodiscard]] std::string_view text(Range range) const;
  /// Returns the number of the line that contains this byte of text().
  [[nodiscard]] std::size_t line_at(std::size_t offset) const;
  /// Returns the first line that is not blank, trimmed.
  [[nodiscard]] std::string_view first_text_line() const;

  [[noreturn]] void fail(std::size_t line, const std::string& problem) const;

 private:
  /// Normalizes the line ends of text_ in place, and fills starts_.
  void index_lines();

  std::string name_;
  std::string text_;                   ///< Empty, or ends with a newline.
  std::vector<std::uint32_t> starts_;  ///< The offset of each line, and then of the end.
};

/// Removes any of the characters in `marks` from both ends.
std::string_view trimmed(std::string_view text, std::string_view marks = " \t\n");
/// Whether `text` is all white space, including the no-break spaces of text copied from a web page.
bool is_blank(std::string_view text);
/// Returns a key trimmed, in lower case, and with each - replaced by _.
std::string normalize_key(std::string_view key);

}  // namespace tabq::cli
