#include "row.hpp"

#include <algorithm>

namespace tabq::term {
namespace {

/// `base` is 30 for the foreground and 40 for the background.
void encode_colour(const Colour& colour, int base, std::string& out) {
  const auto add = [&](int number) { (out += ';') += std::to_string(number); };
  const int index = colour.value[0];
  if (colour.kind == Colour::Kind::rgb) {
    for (const int number : {base + 8, 2, index, +colour.value[1], +colour.value[2]}) add(number);
  } else if (colour.kind == Colour::Kind::indexed && index >= 16) {
    for (const int number : {base + 8, 5, index}) add(number);
  } else if (colour.kind == Colour::Kind::indexed) {
    add(index < 8 ? base + index : base + 60 + index - 8);
  }
}

}  // namespace

void Pen::encode(std::string& out) const {
  out += "\x1b[0";
  for (const auto style : {bold, dim, italic, underline, blink, inverse, strike}) {
    if (has(style)) (out += ';') += static_cast<char>('0' + style);
  }
  encode_colour(foreground, 30, out);
  encode_colour(background, 40, out);
  out += 'm';
}

Glyph Row::at(int column) const {
  const int count = static_cast<int>(glyphs.size());
  if (column < 0 || column >= count) return {};
  const Glyph& glyph = glyphs[column];
  const bool halved = glyph.size == 0 ? column == 0 || !glyphs[column - 1].wide
                                      : glyph.wide && (column + 1 == count || glyphs[column + 1].size != 0);
  return halved ? Glyph{glyph.pen} : glyph;
}

std::string Row::text(int columns) const {
  std::string line;
  for (int column = 0; column < columns; ++column) line += at(column).text();
  return line;
}

int Row::used_columns() const {
  const auto visible = [](const Glyph& glyph) {
    return glyph.size != 1 || glyph.bytes[0] != ' ' || glyph.pen != Pen{};
  };
  return static_cast<int>(glyphs.rend() - std::find_if(glyphs.rbegin(), glyphs.rend(), visible));
}

void Row::encode(std::string& out, int columns) const {
  Pen pen;
  const int end = std::min(columns, wrapped ? static_cast<int>(glyphs.size()) : used_columns());
  for (int column = 0; column < end; ++column) {
    const Glyph& glyph = glyphs[column];
    if (glyph.pen != pen) (pen = glyph.pen).encode(out);
    if (glyph.size == 1) {
      const auto plain = [pen](const Glyph& each) { return each.size == 1 && each.pen == pen; };
      const Glyph* last = std::find_if_not(&glyph, glyphs.data() + end, plain);
      out.resize(out.size() + (last - &glyph));
      std::transform(&glyph, last, out.end() - (last - &glyph),
                     [](const Glyph& each) { return each.bytes[0]; });
      column += static_cast<int>(last - &glyph) - 1;
    } else if (!glyph.wide || column + 1 < columns) {
      out += at(column).text();
    }
  }
  if (pen != Pen{}) out += "\x1b[m";
}

}  // namespace tabq::term
