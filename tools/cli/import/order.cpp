#include "order.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tabq/item_rules.hpp"

namespace tabq::cli {
namespace {

/// Returns an entry that waits for itself, if there is one.
std::optional<std::size_t> entry_in_circle(const Entries& entries) {
  // A depth-first search over the sets that entries wait for, so that a shared set is visited once.
  enum class Visit : std::uint8_t { not_yet, open, closed };
  struct Step {
    std::size_t wait;
    std::span<const EntryRange> rest;
    std::uint32_t offset = 0;  ///< Into the first of `rest`.
  };
  std::vector<Visit> visits(entries.waits());
  std::vector<Step> path;
  const auto enter = [&](std::size_t index) {
    const auto wait = entries.wait(index);
    if (!wait || visits[*wait] != Visit::not_yet) return !wait || visits[*wait] == Visit::closed;
    visits[*wait] = Visit::open;
    path.push_back({*wait, entries.awaited(wait)});
    return true;
  };
  for (std::size_t start = 0; start < entries.size(); ++start) {
    for (enter(start); !path.empty();) {
      Step& step = path.back();
      if (step.rest.empty()) {
        visits[step.wait] = Visit::closed;
        path.pop_back();
      } else if (const std::size_t index = step.rest[0].first + step.offset++; index > step.rest[0].last) {
        step = {step.wait, step.rest.subspan(1)};
      } else if (!enter(index)) {
        return index;
      }
    }
  }
  return {};
}

/// Adds lines to an item's --after, none of which is met.
void add_after(Attributes& attributes, const std::string& lines) {
  std::string& after = attributes[std::string(tag::after)];
  if (attributes.erase(std::string(tag::after_met)) != 0 && !after.empty())
    attributes.emplace(tag::after_done, after);
  append_line(after, lines);
}

}  // namespace

void chain(Plan& plan) {
  for (auto& batch : plan.batches) {
    Entries& entries = batch.entries;
    for (std::uint32_t i = 1; i < entries.size(); ++i) {
      const auto own = entries.awaited(entries.wait(i));
      std::vector<EntryRange> awaited;
      // The chain has each earlier entry end first. A later one stays, so that the circle is reported.
      std::ranges::copy_if(own, std::back_inserter(awaited),
                           [i](const EntryRange& range) { return range.last >= i; });
      awaited.push_back({i - 1, i - 1});
      entries.set_wait(i, entries.add_wait(awaited));
    }
  }
}

void order_by_phases(Plan& plan, const TextFile& source) {
  for (auto& batch : plan.batches) {
    Entries& entries = batch.entries;
    const auto phases = entries.sections();
    if (phases.empty()) {
      refuse(
          fmt::format("--phases needs headings, and as {} is read, none of its items is under one. "
                      "--chain makes each item wait for the one before.",
                      source.name()));
    }
    if (phases.size() == 1)
      plan.notes.emplace_back("all the items are under one heading, so none waits for another");
    for (std::size_t phase = 1; phase < phases.size(); ++phase) {
      const std::size_t wait = entries.add_wait({&phases[phase - 1], 1});
      for (std::size_t i = phases[phase].first; i <= phases[phase].last; ++i) entries.set_wait(i, wait);
    }
  }
}

void refuse_circles(const Plan& plan, const TextFile& source) {
  for (const auto& batch : plan.batches) {
    const auto index = entry_in_circle(batch.entries);
    if (!index) continue;
    source.fail(std::max<std::size_t>(batch.entries.line(*index), 1),
                fmt::format("item {} of the file waits for itself, by way of \"after\"", *index + 1));
  }
}

std::vector<Id> push_entries(Tab& tab, const Entries& entries) {
  std::span<const Id> ids;
  // Entries that share a set are usually neighbours, so only the lines of the last one are kept.
  std::optional<std::size_t> last_wait;
  std::string lines;
  const auto item_at = [&](std::size_t index) {
    NewItem item{entries.text(index), entries.options(index)};
    const auto wait = entries.wait(index);
    if (!wait) return item;
    if (std::exchange(last_wait, wait) != wait) {
      std::vector<Id> awaited;
      for (const auto& [first, last] : entries.awaited(wait))
        awaited.insert(awaited.end(), ids.begin() + first, ids.begin() + last + 1);
      lines = after_lines(std::nullopt, std::move(awaited));
    }
    add_after(item.options.attributes, lines);
    return item;
  };
  if (entries.waits() == 0) return tab.push_all(entries.size(), item_at).value();
  const auto on_ids = [&](std::span<const Id> coming) {
    ids = coming;
    last_wait.reset();
  };
  return tab.push_linked(entries.size(), item_at, on_ids).value();
}

}  // namespace tabq::cli
