#include "dependency.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "base/text/strings.hpp"
#include "shm/queue/edit.hpp"
#include "shm/queue/history.hpp"

namespace tabq::queue {
namespace {

/// Bounds the walk along a chain of dependencies, which each status() makes with the tab locked.
constexpr u64 most_status_links = 1000;
/// Bounds the ids that a walk looks up for each link that it may follow, as a range can be of any size.
constexpr u64 most_ids_per_link = 20;
constexpr u64 fewest_ids = 20'000;

/// Finds awaited items by id. Reads the history and the merges only when it must, and then only once.
class AwaitedItems {
 public:
  explicit AwaitedItems(const Txn& t) : t_(t) {}

  std::optional<Awaited> find(Id id) {
    if (const auto item = queue::find(t_, id)) return Awaited{id, item};
    // Search the history first: merges() visits every node, and would run after each turn of a chain.
    const auto turn = outcomes().find(id);
    if (turn != outcomes().end())
      return turn->second == Outcome::rejected ? std::optional(Awaited{id}) : std::nullopt;
    const auto merge = merges().find(id);
    if (merge == merges().end()) return std::nullopt;
    const Found item = found_at(t_, merge->second);
    return Awaited{item.id, item};
  }

 private:
  const std::unordered_map<Id, Outcome>& outcomes() {
    if (outcomes_) return *outcomes_;
    outcomes_.emplace();
    for (u64 back = 1; back <= std::min<u64>(t_.q.next_turn - t_.q.first_turn, history_slots); ++back) {
      const StoredTurn turn = stored_turn(t_, t_.q.next_turn - back);
      outcomes_->emplace(turn.id, static_cast<Outcome>(turn.outcome));
    }
    return *outcomes_;
  }

  const std::unordered_map<Id, Ref>& merges() {
    if (merges_) return *merges_;
    merges_.emplace();
    each_node(t_, [&](Ref ref, const Node& node) {
      for (const Id id : merged_ids(item_tag(t_, node.record, tag::merged).value_or("")))
        merges_->emplace(id, ref);
      return true;
    });
    return *merges_;
  }

  const Txn& t_;
  std::optional<std::unordered_map<Id, Outcome>> outcomes_;
  std::optional<std::unordered_map<Id, Ref>> merges_;
};

}  // namespace

std::vector<Id> merged_ids(std::string_view list) {
  std::vector<Id> ids;
  if (list.empty()) return ids;
  for (const auto word : split(list, ' ')) {
    if (const auto id = parse_count<Id>(word)) ids.push_back(*id);
  }
  return ids;
}

std::vector<AfterRange> unmet_ranges(const Txn& t, const Record& item) {
  if (item.dependency == Dependency::none) return {};
  return tabq::unmet_ranges(item_tag(t, item, tag::after).value_or(""),
                            item_tag(t, item, tag::after_done).value_or(""));
}

std::optional<Awaited> find_awaited(const Txn& t, std::vector<AfterRange> ranges, u64 most_links,
                                    const std::function<bool(const Awaited&)>& wanted) {
  AwaitedItems items(t);
  std::set<std::pair<Id, Id>> searched;
  std::unordered_set<Id> followed;
  u64 ids_left = std::max(fewest_ids, most_links * most_ids_per_link);
  for (std::size_t i = 0; i < ranges.size(); ++i) {
    const AfterRange range = ranges[i];
    if (!range.is_in(t.tab(), t.tab()) || !searched.emplace(range.first, range.last).second) continue;
    for (Id id = range.first; id <= range.last && id < t.h.tail && ids_left != 0; ++id, --ids_left) {
      const auto awaited = items.find(id);
      if (!awaited) continue;
      if (wanted(*awaited)) return awaited;
      if (!awaited->item || awaited->item->dependency == Dependency::none) continue;
      if (followed.size() == most_links || !followed.insert(awaited->id).second) continue;
      std::ranges::copy(unmet_ranges(t, *awaited->item), std::back_inserter(ranges));
    }
  }
  return std::nullopt;
}

std::optional<Awaited> blocker(const Txn& t) {
  if (t.q.dependent.first == 0 || next_due(t) || first_failed_dependent(t)) return std::nullopt;
  return find_awaited(t, unmet_ranges(t, found_at(t, t.q.dependent.first)), most_status_links,
                      [](const Awaited& each) { return !each.item || each.item->state == State::parked; });
}

std::size_t wait_again(Txn& t, std::string_view tab, std::span<const Id> ids) {
  const std::vector<Id> sorted = distinct(ids);
  const auto is_affected = [&](const AfterRange& range) {
    const auto id = std::ranges::lower_bound(sorted, range.first);
    return id != sorted.end() && *id <= range.last && range.is_in(tab, t.tab());
  };
  std::vector<std::pair<Id, std::string>> still_done;
  each_node(t, [&](Ref, const Node& node) {
    const bool met = item_tag(t, node.record, tag::after_met).has_value();
    const auto lines = item_tag(t, node.record, met ? tag::after : tag::after_done);
    auto ranges = lines ? parse_after(*lines) : std::vector<AfterRange>();
    if (std::erase_if(ranges, is_affected) == 0) return true;
    std::string& done = still_done.emplace_back(node.record.id, "").second;
    for (const AfterRange& range : ranges) append_line(done, range.line);
    return true;
  });
  for (const auto& [id, done] : still_done) {
    annotate(t, id, tag::after_done, done.empty() ? std::nullopt : std::optional<std::string_view>(done));
    annotate(t, id, tag::after_met, std::nullopt);
  }
  return still_done.size();
}

}  // namespace tabq::queue
