#include "dependency.hpp"

#include <boost/algorithm/string/predicate.hpp>

#include "shm/queue/history.hpp"
#include "tabq/item_rules.hpp"

tabq::AfterTarget tabq::parse_after(std::string_view after) {
  const auto colon = after.rfind(':');
  const Id id = queue::parse_count<Id>(after.substr(colon + 1)).value_or(0);
  return {colon != std::string_view::npos ? std::optional(after.substr(0, colon)) : std::nullopt, id};
}

namespace tabq::queue {
namespace {

/// Bounds the walk along a chain of dependencies, which each status() makes with the tab locked.
constexpr int most_links = 1000;

bool is_in_log(const Txn& t, Id id) {
  for (u64 back = 1; back <= std::min<u64>(t.q.next_turn - t.q.first_turn, history_slots); ++back) {
    if (t.at<TurnRecord>(turn_ref(t.q, t.q.next_turn - back)).id == id) return true;
  }
  return false;
}

std::optional<Found> merged_into(const Txn& t, Id id) {
  const std::string word = ' ' + std::to_string(id) + ' ';
  std::optional<Found> found;
  each_node(t, [&](Ref ref, const Node& node) {
    const auto parts = item_tag(t, node.record, tag::merged);
    if (parts && boost::contains(' ' + std::string(*parts) + ' ', word)) found = found_at(t, ref);
    return !found;
  });
  return found;
}

}  // namespace

std::optional<Found> awaited_item(const Txn& t, const Record& item) {
  if (item.dependency == Dependency::none) return std::nullopt;
  const auto [tab, id] = parse_after(item_tag(t, item, tag::after).value_or(""));
  if (tab && !boost::iequals(*tab, t.tab())) return std::nullopt;
  if (const auto found = find(t, id)) return found;
  // Search the history first: merged_into() visits every node, and would run after each turn of a chain.
  return is_in_log(t, id) ? std::nullopt : merged_into(t, id);
}

std::optional<Found> parked_blocker(const Txn& t) {
  if (t.q.dependent.first == 0 || next_due(t) || first_failed_dependent(t)) return std::nullopt;
  std::optional<Found> item = found_at(t, t.q.dependent.first);
  for (int links = 0; item && links < most_links; ++links) {
    if (item->state == State::parked) return item;
    item = awaited_item(t, *item);
  }
  return std::nullopt;
}

}  // namespace tabq::queue
