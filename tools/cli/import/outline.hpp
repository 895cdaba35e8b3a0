/// The blocks of a file as CommonMark sees them. Only their places are kept: an item's text comes from the
/// file.
#pragma once

#include <cstdint>
#include <vector>

#include "cli/source.hpp"

namespace tabq::cli {

struct Block {
  enum class Kind : std::uint8_t { list_item, title, heading, other };  ///< A title is a heading of level 1.

  Kind kind;
  Range lines;
};

struct Outline {
  std::vector<Block> blocks;  ///< Those at the top level, with each list as its items.
  std::vector<bool> fenced;   ///< By line number: whether it is inside fenced code, at any depth.
};

/// Reads from line `first` on.
Outline outline_of(const Source& source, std::size_t first = 1);

/// Whether the line is three or more dashes, outside code.
bool is_rule(const Source& source, const Outline& outline, std::size_t line);

}  // namespace tabq::cli
