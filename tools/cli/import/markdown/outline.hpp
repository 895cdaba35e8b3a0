/// Parses a file into CommonMark's blocks. Only their line numbers are kept, not their text.
/// A "task" here is a list item with a checkbox, and a "rule" is a line such as `---`.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "headings.hpp"
#include "list_item.hpp"
#include "tools/cli_common/text_file.hpp"

namespace tabq::cli {

struct Block {
  enum class Kind : std::uint8_t { list_item, heading, paragraph, code, rule, comment, other };
  static constexpr std::uint32_t no_heading = UINT32_MAX;
  /// The level of a label: a line such as `Backend:` that serves as a heading. Ranks below real headings.
  static constexpr std::uint8_t label_level = 7;

  Range lines;  ///< Excludes trailing blank lines.
  Kind kind;
  std::uint8_t level = 0;  ///< For a heading: 1 to 6, or label_level.
  /// For a list item. An item with no checkbox of its own is unchecked if any task nested in it is unchecked,
  /// and checked if all of them are checked.
  Checkbox checkbox = Checkbox::none;

  // A Document sets these.
  Topic topic = Topic::other;          ///< The topic of this heading, or else of the headings above.
  bool finished = false;               ///< Is, or is under, a heading such as "Done".
  std::uint32_t heading = no_heading;  ///< The index of the innermost heading above the block.

  [[nodiscard]] bool is_heading() const { return kind == Kind::heading; }
  [[nodiscard]] bool is_list_item() const { return kind == Kind::list_item; }
  [[nodiscard]] bool is_task() const { return checkbox != Checkbox::none; }
  /// Whether the block has content that could go in an item.
  [[nodiscard]] bool is_text() const { return !is_heading() && kind != Kind::rule && kind != Kind::comment; }
};

struct Outline {
  std::vector<Block> blocks;       ///< The top-level blocks. Each item of a list is one.
  std::vector<Range> nested_open;  ///< The unchecked tasks inside other list items, in order.
  std::vector<bool> fenced;        ///< By line number: whether the line is inside fenced code.

  [[nodiscard]] bool has_tasks() const;
  [[nodiscard]] bool has_lists() const;
  [[nodiscard]] std::span<const Range> open_tasks_in(const Block& block) const;
};

Outline outline_of(const TextFile& source, std::size_t first = 1);

/// Whether the line is three or more dashes, outside code.
bool is_rule(const TextFile& source, const Outline& outline, std::size_t line);

/// Defined in normalize.cpp. Returns the rewritten text, or nullopt if no line changes. `-[ ]`, a bare `[ ]`,
/// `☐` and no-break spaces become standard tasks. In a file with no tasks, `-word`, `•` and lists indented
/// like code become lists.
std::optional<std::string> normalized(const TextFile& source, const Outline& outline);

}  // namespace tabq::cli
