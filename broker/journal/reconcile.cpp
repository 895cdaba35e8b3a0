#include "reconcile.hpp"

#include <algorithm>
#include <set>

#include "base/text/fail.hpp"
#include "shm/queue/tags.hpp"

namespace tabq::broker {
namespace {

using queue::Image;
using queue::StoredItem;

/// Removes the items for which `unwanted` is true, asking about the newest first.
template <class F>
std::size_t drop(Image& image, F unwanted) {
  for (auto item = image.items.rbegin(); item != image.items.rend(); ++item) {
    if (unwanted(*item)) item->record.id = 0;
  }
  return std::erase_if(image.items, [](const StoredItem& item) { return item.record.id == 0; });
}

/// A key can be reused only after its item has gone, so drop the older of two items with one key.
std::size_t drop_reused_keys(Image& image) {
  std::set<std::string_view> keys;
  return drop(image, [&](const StoredItem& item) {
    const auto key = queue::find_tag(item.tags, tag::key);
    return key && !keys.insert(*key).second;
  });
}

std::size_t drop_excess(Image& image) {
  std::size_t count = 0;
  std::size_t bytes = 0;
  return drop(image, [&](const StoredItem& item) {
    bytes += item.data.size() + item.tags.size();
    return ++count > limits::tab_items || bytes > limits::tab_bytes;
  });
}

/// Gives each item outside the FIFO a rank, or place in the queue, that is in range and unique.
std::size_t repair_ranks(Image& image) {
  std::set<queue::Rank> taken;
  const auto used_by_fifo = [&](const queue::Rank& rank) {
    const auto found = std::ranges::lower_bound(image.items, static_cast<Id>(rank.major), {},
                                                [](const StoredItem& item) { return item.record.id; });
    return found != image.items.end() && found->in_fifo && found->record.rank == rank;
  };
  std::size_t moved = 0;
  for (StoredItem& item : image.items) {
    if (item.in_fifo) continue;
    queue::Rank rank = item.record.rank;
    if (rank.major < image.state.front || rank.major >= static_cast<std::int64_t>(image.state.next_id)) {
      rank = {static_cast<std::int64_t>(item.record.id), 0};
    }
    while (used_by_fifo(rank) || !taken.insert(rank).second) ++rank.minor;
    moved += std::exchange(item.record.rank, rank) != rank ? 1 : 0;
  }
  return moved;
}

std::size_t repair_outcomes(Image& image) {
  std::size_t repaired = 0;
  for (StoredItem& item : image.items) {
    if (item.record.outcome_fits_state()) continue;
    const bool stopped = item.record.state == State::stopped;
    item.record.outcome = stopped ? static_cast<std::uint8_t>(Outcome::unconfirmed) : 0;
    ++repaired;
  }
  return repaired;
}

}  // namespace

std::vector<std::string> reconcile(Image& image) {
  std::vector<std::string> changes;
  const auto note = [&](std::size_t count, std::string_view what) {
    if (count != 0) changes.push_back(fmt::format("{}: {}", what, grouped(count)));
  };
  note(drop_reused_keys(image), "items dropped because a later one has their key");
  note(drop_excess(image), "oldest items dropped to fit the limits of a tab");
  note(repair_ranks(image), "items given a new place");
  note(repair_outcomes(image), "items given an outcome that fits their state");
  return changes;
}

}  // namespace tabq::broker
