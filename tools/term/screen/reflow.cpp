// Rewraps a screen's lines for another width.
#include "grid.hpp"

namespace tabq::term {
namespace {

/// Returns the line's length without trailing blanks, which get no row of their own even if coloured.
int text_length(const Row& line) {
  const auto visible = [&](const Glyph& glyph) { return line.wrapped || glyph.text() != " "; };
  return static_cast<int>(line.glyphs.rend() -
                          std::find_if(line.glyphs.rbegin(), line.glyphs.rend(), visible));
}

/// Appends the rows of one line. `cursor` is the cursor's offset in the line, or -1 if it is elsewhere.
void add_line(const Row& line, int cursor, int columns, Reflowed& out) {
  const int size = static_cast<int>(line.glyphs.size()),
            length = std::max(text_length(line), std::min(cursor, size));
  for (int start = 0;;) {
    int end = std::min(start + columns, size);
    if (end < size && line.glyphs[end].size == 0) --end;  // A wide character stays whole.
    // A cursor just past the end of a full row needs one more row.
    const bool last = end >= length && (cursor != end || end - start < columns);
    if (cursor >= start && (cursor < end || last)) {
      out.cursor = {static_cast<int>(out.rows.size()), std::min(cursor - start, columns - 1)};
    }
    out.rows.push_back({{line.glyphs.begin() + start, line.glyphs.begin() + end}, !last || line.wrapped});
    if (last) return;
    start = end;
  }
}

}  // namespace

Reflowed reflow(const Rows& rows, Position cursor, int columns) {
  int cursor_line = cursor.row;
  while (cursor_line > 0 && rows[cursor_line - 1].wrapped) --cursor_line;

  Reflowed out;
  for (int row = 0, end = std::max(used_rows(rows), cursor.row + 1); row < end; ++row) {
    Row line = rows[row];
    while (line.wrapped && row < cursor_line) {
      const Row& next = rows[++row];
      line.glyphs.insert(line.glyphs.end(), next.glyphs.begin(), next.glyphs.end());
      line.wrapped = next.wrapped;
    }
    add_line(line, row == cursor.row ? cursor.column : -1, columns, out);
  }
  return out;
}

}  // namespace tabq::term
