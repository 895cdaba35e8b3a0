#include "tags.hpp"

#include <array>
#include <boost/endian/conversion.hpp>

#include "base/text/fail.hpp"

namespace tabq::queue {
namespace {

constexpr std::size_t head_bytes = 5;
constexpr std::size_t longest_tag = 255;

}  // namespace

bool take_tag(std::string_view& bytes, std::string_view& tag, std::string_view& value) {
  if (bytes.size() < head_bytes) return false;
  const auto* head = reinterpret_cast<const unsigned char*>(bytes.data());
  const std::size_t tag_size = head[0];
  const std::size_t value_size = boost::endian::load_little_u32(head + 1);
  if (bytes.size() < head_bytes + tag_size + value_size) return false;
  tag = bytes.substr(head_bytes, tag_size);
  value = bytes.substr(head_bytes + tag_size, value_size);
  bytes.remove_prefix(head_bytes + tag_size + value_size);
  return true;
}

void append_tag(std::string& bytes, std::string_view tag, std::string_view value) {
  if (tag.empty() || tag.size() > longest_tag) {
    fail(Code::invalid, "an attribute's name has {} bytes; it must have 1 to {}", tag.size(), longest_tag);
  }
  if (bytes.size() + head_bytes + tag.size() + value.size() > limits::attribute_bytes) {
    fail(Code::invalid, "the attribute \"{}\" takes the attributes over their limit of 256 KiB ({} bytes)",
         tag, grouped(limits::attribute_bytes));
  }
  std::array<unsigned char, head_bytes> head{static_cast<unsigned char>(tag.size())};
  boost::endian::store_little_u32(&head[1], value.size());
  bytes.append(head.begin(), head.end()).append(tag).append(value);
}

std::string encode_tags(const Attributes& attributes) {
  std::string bytes;
  for (const auto& [tag, value] : attributes) append_tag(bytes, tag, value);
  return bytes;
}

std::string with_tag(std::string_view bytes, std::string_view tag, std::optional<std::string_view> value) {
  std::string changed;
  for (std::string_view each, old; take_tag(bytes, each, old);) {
    if (each != tag) append_tag(changed, each, old);
  }
  if (value) append_tag(changed, tag, *value);
  return changed;
}

Attributes decode_tags(std::string_view bytes) {
  Attributes attributes;
  for (std::string_view tag, value; take_tag(bytes, tag, value);) attributes.emplace(tag, value);
  return attributes;
}

std::optional<std::string_view> find_tag(std::string_view bytes, std::string_view tag) {
  for (std::string_view each, value; take_tag(bytes, each, value);) {
    if (each == tag) return value;
  }
  return std::nullopt;
}

}  // namespace tabq::queue
