#include "tags.hpp"

#include <boost/endian/arithmetic.hpp>

#include "base/text/fail.hpp"
#include "shm/types/bytes.hpp"

namespace tabq::queue {
namespace {

constexpr std::size_t longest_tag = 255;

struct TagHead {
  u8 tag_size;
  boost::endian::little_uint32_t value_size;
};

}  // namespace

bool take_tag(std::string_view& bytes, std::string_view& tag, std::string_view& value) {
  const auto head = take<TagHead>(bytes);
  if (!head || bytes.size() < u64{head->tag_size} + head->value_size) return false;
  tag = bytes.substr(0, head->tag_size);
  value = bytes.substr(tag.size(), head->value_size);
  bytes.remove_prefix(tag.size() + value.size());
  return true;
}

void append_tag(std::string& bytes, std::string_view tag, std::string_view value) {
  if (tag.empty() || tag.size() > longest_tag) {
    fail(Code::invalid, "an attribute's name has {} bytes; it must have 1 to {}", tag.size(), longest_tag);
  }
  if (bytes.size() + sizeof(TagHead) + tag.size() + value.size() > limits::attribute_bytes) {
    fail(Code::invalid, "the attribute \"{}\" takes the attributes over their limit of 256 KiB ({} bytes)",
         tag, grouped(limits::attribute_bytes));
  }
  const TagHead head{static_cast<u8>(tag.size()), static_cast<u32>(value.size())};
  bytes.append(bytes_of(head)).append(tag).append(value);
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
