/// A text file that a user brings, as clean lines, with errors that name the file and the line.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tabq::cli {

inline constexpr std::string_view no_break_space = "\xC2\xA0";

/// Lines count from 1, and a range holds both its ends.
struct Range {
  std::size_t first = 0;
  std::size_t last = 0;
};

class Source {
 public:
  /// "-" is standard input. Drops a BOM and turns CRLF and CR into LF. Refuses UTF-16 and binary files.
  /// Messages call it `name`, or else by its path.
  explicit Source(const std::string& path, const std::optional<std::string>& name = {});
  /// The same lines as `other`, with some of them rewritten.
  Source(const Source& other, std::string text);
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;

  /// Printable.
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::string_view text() const { return text_; }
  [[nodiscard]] std::size_t lines() const { return starts_.size() - 1; }
  /// With no line end.
  [[nodiscard]] std::string_view line(std::size_t number) const { return text({number, number}); }
  [[nodiscard]] std::string_view text(Range range) const;
  /// The line that holds this byte of text().
  [[nodiscard]] std::size_t line_at(std::size_t offset) const;
  /// The first line that is not blank, with no blank ends.
  [[nodiscard]] std::string_view opening() const;

  [[noreturn]] void fail(std::size_t line, const std::string& problem) const;

 private:
  /// Cleans text_ in place, and finds its lines.
  void index_lines();

  std::string name_;
  std::string text_;                   ///< Empty, or ends with a line end.
  std::vector<std::uint32_t> starts_;  ///< Of each line, and then the end.
};

/// With no spaces, tabs or line ends at either end.
std::string_view trimmed(std::string_view text);
/// Also counts the no-break spaces that come with text copied from a page.
bool is_blank(std::string_view text);
/// A key as tabq spells it: in lower case, with _ for -.
std::string plain_key(std::string_view key);

}  // namespace tabq::cli
