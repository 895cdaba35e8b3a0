#include "vetting.hpp"

#include "format.hpp"
#include "shm/ring/block_checker.hpp"

namespace tabq::broker {

using ring::expect;

void vet(const queue::Snapshot& snapshot) {
  const queue::TabState& state = snapshot.state;
  expect(format::in_range(state.revision, state.next_id, state.front) && state.current < state.next_id &&
             snapshot.since <= state.revision && state.next_turn <= format::largest_number,
         "the tab's counters are in range");
  expect(state.detail.size() + state.notice.size() <= limits::attribute_bytes &&
             state.attributes.size() <= limits::attribute_bytes,
         "the tab's texts are within their limits");
  for (const queue::StoredTurn& turn : snapshot.turns) {
    expect(turn.id != 0 && turn.id < state.next_id && turn.data.size() <= limits::item_bytes &&
               std::max(turn.tags.size(), turn.detail.size()) <= limits::attribute_bytes,
           "a turn is in range");
  }
}

void vet(const queue::Record& item, const queue::TabState& state, std::uint64_t segment_bytes) {
  expect(item.id != 0 && item.id < state.next_id &&
             std::max(item.revision, item.published) <= state.revision && item.rank.major >= state.front &&
             item.rank.major < static_cast<std::int64_t>(state.next_id) && item.due_ms >= 0 &&
             item.state <= State::stopped && (item.outcome != 0) == (item.state == State::stopped),
         "an item is in range");
  expect(item.size <= limits::item_bytes && item.tags_size <= limits::attribute_bytes &&
             item.block >= ring::pool_start && std::uint64_t{item.block} + item.body().size <= segment_bytes,
         "an item's block is in the pool");
}

}  // namespace tabq::broker
