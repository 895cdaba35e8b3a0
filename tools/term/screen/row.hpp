/// One row of a screen, and the bytes that draw it.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

namespace tabq::term {

struct Colour {
  enum class Kind : std::uint8_t { standard, indexed, rgb };
  Kind kind = Kind::standard;
  std::array<std::uint8_t, 3> value{};  ///< The index, or red, green and blue.
  bool operator==(const Colour&) const = default;
};

/// The colours and styles of a cell.
struct Pen {
  /// Each value is the style's SGR parameter.
  enum Style : std::uint8_t { bold = 1, dim, italic, underline, blink, inverse = 7, strike = 9 };

  [[nodiscard]] bool has(Style style) const { return (styles >> style & 1) != 0; }
  void set(Style style, bool on) { styles = (styles & ~(1 << style)) | static_cast<int>(on) << style; }
  /// Appends the sequence that sets a terminal's pen to this one, whatever the pen was before.
  void encode(std::string& out) const;
  bool operator==(const Pen& other) const { return std::memcmp(this, &other, sizeof other) == 0; }

  Colour foreground;
  Colour background;
  std::uint16_t styles = 0;
};

static_assert(std::has_unique_object_representations_v<Pen>);

/// One cell: a character, with any combining marks that fit in `bytes`.
struct Glyph {
  [[nodiscard]] std::string_view text() const { return {bytes.data(), size}; }

  Pen pen;
  bool wide = false;
  std::uint8_t size = 1;  ///< How much of `bytes` is used. 0 in the second half of a wide character.
  std::array<char, 12> bytes{' '};
};

struct Row {
  /// Returns the glyph at `column`: a blank past the end, or where half of a wide character was overwritten.
  [[nodiscard]] Glyph at(int column) const;
  [[nodiscard]] std::string text(int columns) const;
  /// Returns the number of columns, not counting the unstyled blanks at the end.
  [[nodiscard]] int used_columns() const;
  /// Appends the bytes that draw the first `columns` on a blank row, from and back to the default pen.
  void encode(std::string& out, int columns) const;

  std::vector<Glyph> glyphs;
  bool wrapped = false;  ///< The row's text continues in the next row.
};

}  // namespace tabq::term
