#include "attributes.hpp"

#include "base/text/fail.hpp"
#include "store.hpp"

namespace tabq::queue {

constexpr std::string_view program_prefix = "x.";

std::optional<std::string_view> tab_attribute(const Txn& t, std::string_view tag) {
  return find_tag(text_of(t.segment, t.q.attributes), tag);
}

void set_tab_attribute(Txn& t, std::string_view tag, std::optional<std::string_view> value) {
  if (tab_attribute(t, tag) == value) return;
  const std::string changed = with_tag(text_of(t.segment, t.q.attributes), tag, value);
  t.next_revision();
  if (!set_text(t, t.q.attributes, changed)) ring::pool::fail_no_space(t);
  t.commit();
}

Attributes program_attributes(const Txn& t) {
  Attributes found;
  for (auto& [tag, value] : decode_tags(text_of(t.segment, t.q.attributes))) {
    if (tag.starts_with(program_prefix)) found.emplace(tag.substr(program_prefix.size()), std::move(value));
  }
  return found;
}

void set_program_attribute(Txn& t, std::string_view tag, std::optional<std::string_view> value) {
  if (tag.empty()) fail(Code::invalid, "an attribute needs a name");
  set_tab_attribute(t, std::string(program_prefix).append(tag), value);
}

}  // namespace tabq::queue
