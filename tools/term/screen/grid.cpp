#include "grid.hpp"

#include <vterm.h>

#include <boost/locale/utf.hpp>

#include "vterm_filter.hpp"

namespace tabq::term {
namespace {

Colour colour_of(const VTermColor& colour) {
  if ((colour.type & VTERM_COLOR_DEFAULT_MASK) != 0) return {};
  if (VTERM_COLOR_IS_INDEXED(&colour)) return {Colour::Kind::indexed, {colour.indexed.idx}};
  return {Colour::Kind::rgb, {colour.rgb.red, colour.rgb.green, colour.rgb.blue}};
}

}  // namespace

/// libvterm's drawing calls. Each clips its arguments, as libvterm may pass positions outside the screen.
/// Returning 0 from scroll() makes libvterm call move() and erase() instead.
struct Grid::Callbacks {
  static Grid& grid(void* self) { return *static_cast<Grid*>(self); }

  static int put(VTermGlyphInfo* info, VTermPos at, void* self) {
    grid(self).put(info->chars, info->width, at.row, at.col);
    return 1;
  }

  static int move_cursor(VTermPos to, VTermPos, int, void* self) {
    if (grid(self).wrap_pending_at_ != Position{to.row, to.col}) grid(self).wrap_pending_at_.reset();
    grid(self).next_column_ = to.col;
    return 1;
  }

  static int scroll(VTermRect area, int up, int left, void* self) {
    Grid& g = grid(self);
    if (left != 0 || area.start_col > 0 || area.end_col < g.size_.columns) return 0;
    g.scroll(*g.active_, std::max(area.start_row, 0), std::min(area.end_row, g.size_.rows), up);
    return 1;
  }

  static int move(VTermRect to, VTermRect from, void* self) {
    Grid& g = grid(self);
    const int count = to.end_row - to.start_row, end = std::min(to.end_col, g.size_.columns);
    for (int i = 0; i < count; ++i) {
      const int step = to.start_row <= from.start_row ? i : count - 1 - i;
      const int target = to.start_row + step, source = from.start_row + step;
      if (std::min(target, source) < 0 || std::max(target, source) >= g.size_.rows) continue;
      const Row old = (*g.active_)[source];
      auto& glyphs = (*g.active_)[target].glyphs;
      glyphs.resize(g.size_.columns);
      for (int column = std::max(to.start_col, 0); column < end; ++column) {
        glyphs[column] = old.at(column - to.start_col + from.start_col);
      }
    }
    return 1;
  }

  static int erase(VTermRect area, int, void* self) {
    Grid& g = grid(self);
    for (int row = std::max(area.start_row, 0); row < std::min(area.end_row, g.size_.rows); ++row) {
      g.erase((*g.active_)[row], std::max(area.start_col, 0), std::min(area.end_col, g.size_.columns));
    }
    return 1;
  }

  static int reset(void* self) {
    grid(self).active_ = &grid(self).main_;
    return 1;
  }

  static int set_pen(VTermAttr attribute, VTermValue* value, void* self) {
    Pen& pen = grid(self).pen_;
    if (attribute == VTERM_ATTR_FOREGROUND) pen.foreground = colour_of(value->color);
    if (attribute == VTERM_ATTR_BACKGROUND) pen.background = colour_of(value->color);
    if (attribute == VTERM_ATTR_FONT) pen.set(Pen::dim, value->number == dim_font);
    if (attribute == VTERM_ATTR_UNDERLINE) pen.set(Pen::underline, value->number != 0);
    if (attribute == VTERM_ATTR_BOLD) pen.set(Pen::bold, value->boolean != 0);
    if (attribute == VTERM_ATTR_ITALIC) pen.set(Pen::italic, value->boolean != 0);
    if (attribute == VTERM_ATTR_BLINK) pen.set(Pen::blink, value->boolean != 0);
    if (attribute == VTERM_ATTR_REVERSE) pen.set(Pen::inverse, value->boolean != 0);
    if (attribute == VTERM_ATTR_STRIKE) pen.set(Pen::strike, value->boolean != 0);
    return 1;
  }

  static int set_property(VTermProp property, VTermValue* value, void* self) {
    Grid& g = grid(self);
    if (property != VTERM_PROP_ALTSCREEN) return 1;
    if (!g.on_alternate()) {
      VTermPos cursor;
      vterm_state_get_cursorpos(g.state_, &cursor);
      g.main_cursor_ = {cursor.row, cursor.col};
    }
    g.active_ = value->boolean != 0 ? &g.alternate_ : &g.main_;
    return 1;
  }
};

int used_rows(const Rows& rows) {
  const auto visible = [](const Row& row) { return row.used_columns() > 0; };
  return static_cast<int>(rows.rend() - std::find_if(rows.rbegin(), rows.rend(), visible));
}

Grid::Grid(VTermState* state, Size size)
    : state_(state), size_(size), main_(size.rows), alternate_(size.rows) {
  static const VTermStateCallbacks callbacks{.putglyph = Callbacks::put,
                                             .movecursor = Callbacks::move_cursor,
                                             .scrollrect = Callbacks::scroll,
                                             .moverect = Callbacks::move,
                                             .erase = Callbacks::erase,
                                             .initpen = Callbacks::reset,
                                             .setpenattr = Callbacks::set_pen,
                                             .settermprop = Callbacks::set_property};
  vterm_state_set_callbacks(state, &callbacks, this);
  vterm_state_reset(state, 1);
}

void Grid::put(const std::uint32_t* codes, int width, int row, int column) {
  const int end = column + std::min(width, 2);
  if (width < 1 || row < 0 || row >= size_.rows || column < 0 || end > size_.columns) return;
  // A wide character also wraps when only one column is left.
  const bool wraps = wrap_pending_at_ || next_column_ + width > size_.columns;
  if (wraps && column == 0 && row > 0) (*active_)[row - 1].wrapped = true;
  next_column_ = std::min(end, size_.columns - 1);
  wrap_pending_at_ = end == size_.columns ? std::optional(Position{row, column}) : std::nullopt;

  auto& glyphs = (*active_)[row].glyphs;
  while (std::ssize(glyphs) < end) glyphs.emplace_back();
  Glyph& glyph = glyphs[column];
  glyph.pen = pen_;
  glyph.wide = width > 1;
  glyph.size = 0;
  using Utf8 = boost::locale::utf::utf_traits<char>;
  for (; *codes != 0 && glyph.size + Utf8::width(*codes) <= std::ssize(glyph.bytes); ++codes) {
    glyph.size = Utf8::encode(*codes, glyph.bytes.data() + glyph.size) - glyph.bytes.data();
  }
  if (width > 1) glyphs[column + 1] = {pen_, false, 0};
}

void Grid::write(Position at, std::string_view ascii) {
  auto& glyphs = active_->at(at.row).glyphs;
  glyphs.resize(std::max(glyphs.size(), at.column + ascii.size()));
  const Pen pen = pen_;
  for (Glyph* glyph = &glyphs[at.column]; const char byte : ascii) *glyph++ = {pen, false, 1, {byte}};
}

void Grid::erase(Row& row, int first, int end) const {
  if (first >= end) return;
  if (end == size_.columns) row.wrapped = false;
  const int count = static_cast<int>(row.glyphs.size());
  if (end >= count && pen_.background == Colour{}) return row.glyphs.resize(std::min(first, count));
  row.glyphs.resize(std::max(count, end));
  std::fill(row.glyphs.begin() + first, row.glyphs.begin() + end, Glyph{{.background = pen_.background}});
}

void Grid::scroll(Rows& rows, int first, int end, int up) {
  if (first >= end) return;
  const int count = std::min(std::abs(up), end - first);
  const int leaving = up > 0 ? first : end - count;
  for (int row = leaving; row < leaving + count; ++row) {
    if (up > 0 && first == 0 && &rows == &main_) {
      scrollback_.push(rows[row]);
      ++scrolled_rows_;
    }
    erase(rows[row], 0, size_.columns);
  }
  std::rotate(rows.begin() + first, rows.begin() + (up > 0 ? first + count : leaving), rows.begin() + end);
}

Position Grid::resize(Size size, Position cursor) {
  const auto on_screen = [&](Position at) {
    return Position{std::clamp(at.row, 0, size_.rows - 1), std::clamp(at.column, 0, size_.columns - 1)};
  };
  cursor = on_screen(cursor);
  if (on_alternate()) {
    moved_cursor_ = main_cursor_ = resize_main(size, on_screen(main_cursor_));
    cursor = resize_alternate(size, cursor);
  } else {
    cursor = resize_main(size, wrap_pending_at_ ? Position{cursor.row, size_.columns} : cursor);
    resize_alternate(size, {});
  }
  size_ = size;
  wrap_pending_at_.reset();
  return cursor;
}

Position Grid::resize_main(Size size, Position cursor) {
  auto [rows, moved] = reflow(main_, cursor, size.columns);
  const int up = std::max(static_cast<int>(rows.size()) - size.rows, 0);
  for (int row = 0; row < up; ++row) scrollback_.push(rows[row]);
  scrolled_rows_ += up;
  main_.assign(rows.begin() + up, rows.end());
  main_.resize(size.rows);
  return {std::max(moved.row - up, 0), moved.column};
}

Position Grid::resize_alternate(Size size, Position cursor) {
  // Blank rows are cut from the bottom first, and then rows from the top, but never the cursor's row.
  const int up = std::clamp(std::max(used_rows(alternate_), cursor.row + 1) - size.rows, 0, cursor.row);
  scroll(alternate_, 0, size_.rows, up);
  alternate_.resize(size.rows);
  for (Row& row : alternate_) row.glyphs.resize(std::min<std::size_t>(row.glyphs.size(), size.columns));
  return {cursor.row - up, cursor.column};
}

}  // namespace tabq::term
