#include "cli/dependency.hpp"

#include <fmt/format.h>

#include "cli/command.hpp"

namespace tabq::cli {

Dependencies::Known& Dependencies::known(const std::string& name) {
  if (const auto found = tabs_.find(name); found != tabs_.end()) return found->second;
  auto tab = name.empty() ? own_() : Tab::open(name, {.create = false, .spin = Spin::never}).value();
  if (!tab) refuse("the tab has no items yet");
  return tabs_.emplace(name, Known{std::move(*tab)}).first->second;
}

void Dependencies::check(Attributes& attributes) {
  const auto after = attributes.find(tag::after);
  if (after == attributes.end()) return;
  const std::string given = after->second;
  try {
    const auto colon = given.rfind(':');
    const bool named = colon != std::string::npos;
    const Id id = Args{.operands = {given.substr(named ? colon + 1 : 0)}}.id();
    auto& [tab, ended] = known(named ? given.substr(0, colon) : "");
    after->second = (named ? tab.name() + ':' : "") + std::to_string(id);

    if (!ended.contains(id)) {
      const auto item = tab.item(id);
      if (item.ok()) return;
      if (item.error().code != Code::not_found) throw Failure(item.error());
      // The log comes second, so that an item which ends meanwhile is found in one or the other.
      for (const auto& turn : tab.history().value()) ended[turn.id] = turn.outcome;
    }
    if (!ended.contains(id)) {
      refuse(fmt::format("tab {} has no item {} in its queue or its log", in_quotes(tab.name()), id));
    }
    if (ended[id] != Outcome::ok) refuse(fmt::format("item {} has ended as {}, not ok", id, name(ended[id])));
    attributes.emplace(tag::after_met, "");
  } catch (const Failure& failure) {
    if (failure.code() != Code::invalid && failure.code() != Code::not_found) throw;
    refuse("cannot wait for " + in_quotes(given) + ": " + failure.what());
  }
}

}  // namespace tabq::cli
