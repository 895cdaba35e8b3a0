/// The encoding of attributes, in a segment and in a journal. An attribute's name is its tag. Each is
///
///     | tag size: 1 | value size: 4, little-endian | tag | value |
#pragma once

#include <charconv>
#include <cstdint>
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

/// Any client can set an attribute, so what is not a plausible figure counts as not reported.
template <class Number>
std::optional<Number> usage_figure(std::string_view text) {
  const auto number = parse_count<Number>(text);
  const auto value = static_cast<double>(number.value_or(0));
  return value >= 0 && value < 0x1p53 ? number : std::nullopt;
}

/// What an agent has used. `value_of` returns the value of a tag, or "" if the item has none.
Usage read_usage(const auto& value_of) {
  return {usage_figure<std::uint64_t>(value_of(tag::input_tokens)),
          usage_figure<std::uint64_t>(value_of(tag::output_tokens)),
          usage_figure<double>(value_of(tag::cost_usd))};
}

}  // namespace tabq::queue
