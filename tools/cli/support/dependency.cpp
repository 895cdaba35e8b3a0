#include "dependency.hpp"

#include <fmt/format.h>

#include "tabq/item_rules.hpp"
#include "tools/cli_common/args.hpp"

namespace tabq::cli {

Dependencies::OpenTab& Dependencies::open(const std::string& name) {
  if (const auto found = tabs_.find(name); found != tabs_.end()) return found->second;
  auto tab = name.empty() ? find_tab_() : Tab::open(name, {.create = false, .spin = Spin::never}).value();
  if (!tab) refuse("the tab has no items yet");
  return tabs_.try_emplace(name, std::move(*tab)).first->second;
}

void Dependencies::check(Attributes& attributes) {
  const auto after = attributes.find(tag::after);
  if (after == attributes.end()) return;
  const std::string given = after->second;
  try {
    const auto named = parse_after(given).tab;
    const Id id = parse_number(given.substr(named ? named->size() + 1 : 0), "an item id");
    auto& [tab, items] = open(std::string(named.value_or("")));
    after->second = (named ? tab.name() + ':' : "") + std::to_string(id);

    const auto item = items.locate(id).value();
    if (item.in_queue) return;
    if (!item.outcome)
      refuse(fmt::format("tab {} has no item {} in its queue or its log", in_quotes(tab.name()), id));
    if (item.outcome != Outcome::ok)
      refuse(fmt::format("item {} has ended as {}, not ok", id, name(*item.outcome)));
    attributes.emplace(tag::after_met, "");
  } catch (const Failure& failure) {
    if (failure.code() != Code::invalid && failure.code() != Code::not_found) throw;
    refuse("cannot wait for " + in_quotes(given) + ": " + failure.what());
  }
}

}  // namespace tabq::cli
