/// Rewraps a screen's lines for another width.
#pragma once

#include "grid.hpp"

namespace tabq::term {

struct Reflowed {
  Rows rows;        ///< As many as the text and the cursor need, which may be more than a screen has.
  Position cursor;  ///< At the same character as before.
};

/// No text is dropped. `cursor` may be one past the end of a full row.
///
/// Rows from the cursor's line down are split but never joined. A line editor redraws by moving up as many
/// rows as it had drawn, and would erase the output above its prompt if they had become fewer.
Reflowed reflow(const Rows& rows, Position cursor, int columns);

}  // namespace tabq::term
