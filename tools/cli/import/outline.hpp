/// The blocks of a file as CommonMark sees them. Only their places are kept: an item's text comes from the
/// file.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "headings.hpp"
#include "list_item.hpp"
#include "tools/cli_common/source.hpp"

namespace tabq::cli {

struct Block {
  enum class Kind : std::uint8_t { list_item, heading, paragraph, code, rule, comment, other };
  static constexpr std::uint32_t no_heading = UINT32_MAX;
  /// Of a line such as `Backend:` that serves as a heading. It is below all real ones.
  static constexpr std::uint8_t label_level = 7;

  Range lines;  ///< With no blank lines at its end.
  Kind kind;
  std::uint8_t level = 0;  ///< Of a heading.
  /// Of a list item. One with no box of its own is unchecked if a task nested in it is, or else checked if
  /// it has any.
  Box box = Box::none;

  // A Document sets these.
  Topic topic = Topic::other;          ///< A heading's own, or else that of the headings above.
  bool finished = false;               ///< It is, or is under, a heading that says so.
  std::uint32_t heading = no_heading;  ///< The index of the heading whose section it is directly in.

  [[nodiscard]] bool is_heading() const { return kind == Kind::heading; }
  [[nodiscard]] bool is_list_item() const { return kind == Kind::list_item; }
  [[nodiscard]] bool is_task() const { return box != Box::none; }
  /// Whether it says anything that an item could hold.
  [[nodiscard]] bool is_text() const { return !is_heading() && kind != Kind::rule && kind != Kind::comment; }
};

struct Outline {
  std::vector<Block> blocks;       ///< Those at the top level, with each list as its items.
  std::vector<Range> nested_open;  ///< The unchecked tasks inside other list items, in order.
  std::vector<bool> fenced;        ///< By line number: whether it is inside fenced code, at any depth.

  [[nodiscard]] bool has_tasks() const;
  [[nodiscard]] bool has_lists() const;
  [[nodiscard]] std::span<const Range> open_tasks_in(const Block& block) const;
};

/// Reads from line `first` on.
Outline outline_of(const Source& source, std::size_t first = 1);

/// Whether the line is three or more dashes, outside code.
bool is_rule(const Source& source, const Outline& outline, std::size_t line);

}  // namespace tabq::cli
