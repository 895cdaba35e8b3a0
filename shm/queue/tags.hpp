/// The encoding of attributes, in a segment and in a journal. An attribute's name is its tag. Each is
///
///     | tag size: 1 | value size: 4, little-endian | tag | value |
#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>

#include "tabq/types.hpp"

namespace tabq::queue {

/// Throws Code::invalid for an empty or overlong tag, or if `bytes` would exceed limits::attribute_bytes.
void append_tag(std::string& bytes, std::string_view tag, std::string_view value);
std::string encode_tags(const Attributes& attributes);
/// Returns `bytes` with one attribute set, or removed if there is no value.
std::string with_tag(std::string_view bytes, std::string_view tag, std::optional<std::string_view> value);

/// Removes the first attribute from `bytes`. Returns false at their end, or if they are malformed.
bool take_tag(std::string_view& bytes, std::string_view& tag, std::string_view& value);
Attributes decode_tags(std::string_view bytes);
std::optional<std::string_view> find_tag(std::string_view bytes, std::string_view tag);

/// A value that is a number in decimal and nothing else.
template <class Number>
std::optional<Number> parse_count(std::string_view value) {
  Number number{};
  const auto [end, error] = std::from_chars(value.begin(), value.end(), number);
  return error == std::errc{} && end == value.end() ? std::optional(number) : std::nullopt;
}

}  // namespace tabq::queue
