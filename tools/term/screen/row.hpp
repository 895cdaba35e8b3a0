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

struct Pen {
  /// Each is its SGR parameter.
  enum Style : std::uint8_t { bold = 1, dim, italic, underline, blink, inverse = 7, strike = 9 };

  [[nodiscard]] bool has(Style style) const { return (styles >> style & 1) != 0; }
  void set(Style style, bool on) { styles = (styles & ~(1 << style)) | static_cast<int>(on) << style; }
  /// Appends the sequence that gives a terminal this pen, whichever it had.
  void encode(std::string& out) const;
  bool operator==(const Pen& other) const { return std::memcmp(this, &other, sizeof other) == 0; }

  Colour foreground;
  Colour background;
  std::uint16_t styles = 0;
};

static_assert(std::has_unique_object_representations_v<Pen>);

struct Glyph {
  [[nodiscard]] std::string_view text() const { return {bytes.data(), size}; }

  Pen pen;
  bool wide = false;
  std::uint8_t size = 1;  ///< 0 in the second half of a wide character.
  std::array<char, 12> bytes{' '};
};

struct Row {
  /// Blank past the end, and where half of a wide character was overwritten.
  [[nodiscard]] Glyph at(int column) const;
  /// The columns up to the last that shows anything.
  [[nodiscard]] int extent() const;
  /// Appends what draws the first `columns` on a blank row. It starts and ends with the default pen.
  void encode(std::string& out, int columns) const;

  std::vector<Glyph> glyphs;
  bool wrapped = false;  ///< Its text ran on into the next row.
};

}  // namespace tabq::term
