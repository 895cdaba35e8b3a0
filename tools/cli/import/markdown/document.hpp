/// A Markdown or text file as its author meant it: CommonMark's blocks, corrected for common typing habits,
/// and each linked to its heading.
#pragma once

#include <memory>
#include <optional>

#include "outline.hpp"

namespace tabq::cli {

class Document {
 public:
  /// `given` must outlive this object.
  explicit Document(const TextFile& given);

  /// The file with its lists normalized.
  [[nodiscard]] const TextFile& source() const { return *source_; }
  [[nodiscard]] const Outline& outline() const { return outline_; }
  [[nodiscard]] const std::vector<Block>& blocks() const { return outline_.blocks; }
  [[nodiscard]] std::string_view text(const Block& block) const { return source_->text(block.lines); }
  [[nodiscard]] ItemStart head(const Block& block) const {
    return parse_item_start(source_->line(block.lines.first));
  }

  /// The first line after any YAML header.
  [[nodiscard]] std::size_t first_line() const { return first_line_; }
  /// Whether the block is the heading of the whole file.
  [[nodiscard]] bool is_title(std::size_t index) const { return title_ == index; }
  /// The index after the last block of a heading's section.
  [[nodiscard]] std::size_t section_end(std::size_t heading) const;
  /// Whether, in this file, dashes directly under text make it a heading. If not, they are horizontal rules.
  [[nodiscard]] bool underlines_headings() const { return underlines_headings_; }

 private:
  void read_underlines();
  void find_labels();
  void find_title();
  void link_headings();

  const TextFile* source_;
  std::unique_ptr<TextFile> normalized_;
  std::size_t first_line_;
  Outline outline_;
  std::optional<std::size_t> title_;
  bool underlines_headings_ = true;
};

}  // namespace tabq::cli
