#include "dependency.hpp"

#include <fmt/format.h>
#include "tools/cli_common/tabs.hpp"

#include <set>

#include "tools/cli_common/args.hpp"

namespace tabq::cli {

Dependencies::OpenTab& Dependencies::open(const std::string& name) {
  if (const auto found = tabs_.find(name); found != tabs_.end()) return found->second;
  auto tab = name.empty() ? find_tab_() : open_existing(name).value();
  if (!tab) refuse("the tab has no items yet");
  return tabs_.try_emplace(name, std::move(*tab)).first->second;
}

Dependencies::Checked Dependencies::check_range(const AfterRange& range) {
  const auto ids = range.line.substr(range.tab ? range.tab->size() + 1 : 0);
  if (range.first == 0) refuse(in_quotes(ids) + " is not an item id, nor a range such as 3-7");
  auto& [tab, items] = open(std::string(range.tab.value_or("")));
  const auto name_of_tab = range.tab ? std::optional<std::string_view>(tab.name()) : std::nullopt;
  Checked checked{after_line(name_of_tab, range.first, range.last), true};
  for (Id id = range.first; id <= range.last; ++id) {
    const auto item = items.locate(id).value();
    if (!item.state && !item.outcome)
      refuse(fmt::format("tab {} has no item {} in its queue or its log", in_quotes(tab.name()), id));
    if (item.outcome && item.outcome != Outcome::ok && item.outcome != Outcome::rejected)
      refuse(fmt::format("item {} has ended as {}, not ok", id, name(*item.outcome)));
    // Only whoever runs the waiting item can tell whether another tab's commit has reached it.
    checked.met = checked.met && item.outcome == Outcome::ok && !(range.tab && item.committed);
  }
  return checked;
}

void Dependencies::check(Attributes& attributes) {
  const auto given = attributes.find(tag::after);
  if (given == attributes.end()) return;
  std::set<std::string_view> seen;
  std::string after;
  std::string done;
  for (const AfterRange& range : parse_after(given->second)) {
    auto known = checked_.find(range.line);
    try {
      if (known == checked_.end()) known = checked_.emplace(range.line, check_range(range)).first;
    } catch (const Failure& failure) {
      if (failure.code() != Code::invalid && failure.code() != Code::not_found) throw;
      refuse("cannot wait for " + in_quotes(range.line) + ": " + failure.what());
    }
    const auto& [line, met] = known->second;
    if (!seen.insert(line).second) continue;
    append_line(after, line);
    if (met) append_line(done, line);
  }
  given->second = after;
  if (done == after) {
    attributes.emplace(tag::after_met, "");
  } else if (!done.empty()) {
    attributes.emplace(tag::after_done, done);
  }
}

}  // namespace tabq::cli
