/// Follows --after within one tab, for its status and for merges. DependencyTracker follows it across tabs.
#pragma once

#include <functional>
#include <span>

#include "shm/queue/store.hpp"
#include "tabq/item_rules.hpp"

namespace tabq::queue {

/// The ids in a tag::merged.
std::vector<Id> merged_ids(std::string_view list);

/// The lines of an item's tag::after that are not met. The views are valid until the item changes.
std::vector<AfterRange> unmet_ranges(const Txn& t, const Record& item);

/// An item that another waits for, and that has not ended ok.
struct Awaited {
  Id id = 0;                  ///< Its own, or that of the item into which it was merged.
  std::optional<Found> item;  ///< Unset if it is logged as rejected.
};

/// Searches this tab's items in `ranges`, and then those that they wait for, and so on. Returns the first
/// that `wanted` accepts. Gives up after following `most_links` items that wait themselves.
std::optional<Awaited> find_awaited(const Txn& t, std::vector<AfterRange> ranges, u64 most_links,
                                    const std::function<bool(const Awaited&)>& wanted);

/// The parked or rejected item that the first waiting item waits for, directly or not. Returns nothing if
/// some item is scheduled or has a failed dependency, since the status then explains that item instead.
std::optional<Awaited> blocker(const Txn& t);

/// Takes back what is met of each dependency on these items of `tab`. Returns how many items it changed.
/// Commits.
std::size_t wait_again(Txn& t, std::string_view tab, std::span<const Id> ids);

}  // namespace tabq::queue
