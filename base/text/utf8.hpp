/// Decodes UTF-8, one code point at a time.
#pragma once

#include <cstdint>
#include <string_view>

namespace tabq {

inline constexpr std::uint32_t not_utf8 = 0xFFFFFFFF;

/// Removes the first code point from `text`, which must not be empty, and returns it. If `text` does not
/// start with valid UTF-8, removes one byte and returns not_utf8.
std::uint32_t take_code_point(std::string_view& text);

/// Whether `point` is a C0 or C1 control character, or DEL.
constexpr bool is_control(std::uint32_t point) { return point < 0x20 || (point >= 0x7F && point <= 0x9F); }

}  // namespace tabq
