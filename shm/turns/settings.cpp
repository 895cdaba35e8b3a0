#include "settings.hpp"

#include "tabq/text.hpp"

namespace tabq::queue {
namespace {

constexpr std::string_view defaults_tag = "defaults";

/// Does not commit.
void restart_turn_count(Txn& t) {
  if (t.q.counts.turns == 0) return;
  t.next_revision();
  t.set(t.q.counts.turns, 0);
}

void store_defaults(Txn& t, std::string_view bytes) {
  set_tab_attribute(t, defaults_tag, bytes.empty() ? std::nullopt : std::optional(bytes));
}

}  // namespace

std::optional<std::string_view> stored_setting(const Txn& t, std::string_view name) {
  if (const auto own = tab_attribute(t, name)) return own;
  return find_tag(tab_attribute(t, defaults_tag).value_or(""), name);
}

void set_setting(Txn& t, std::string_view name, std::optional<std::string_view> value) {
  if (name == "max_turns") restart_turn_count(t);
  set_tab_attribute(t, name, value);
  t.commit();
}

void set_defaults(Txn& t, const Attributes& defaults) {
  const std::string bytes = encode_tags(defaults);
  const auto had = find_tag(tab_attribute(t, defaults_tag).value_or(""), "max_turns");
  if (!tab_attribute(t, "max_turns") && had != find_tag(bytes, "max_turns")) restart_turn_count(t);
  store_defaults(t, bytes);
}

void clear_setting(Txn& t, std::string_view name) {
  if (tab_attribute(t, name)) return set_tab_attribute(t, name, std::nullopt);
  store_defaults(t, with_tag(tab_attribute(t, defaults_tag).value_or(""), name, std::nullopt));
}

Timings timings(const Txn& t) {
  Timings result = t.q.agent.defaults;
  for (const auto& [name, field] : timing_settings) {
    const auto text = stored_setting(t, name);
    if (!text) continue;
    auto parsed = parse_duration(*text == "off" ? "0" : *text);
    if (parsed.ok()) result.*field = parsed.value();
  }
  return result;
}

std::string_view fallback_text(const Txn& t) {
  const std::string_view text = text_setting(t, "fallback");
  const bool canned = text.size() == 1 && text[0] >= '1' && text[0] <= '9';
  return canned ? text_setting(t, std::string("canned.").append(text)) : text;
}

}  // namespace tabq::queue
