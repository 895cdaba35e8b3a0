/// Finding and storing items, whether they are in the FIFO or in nodes. Nothing here commits unless it says
/// so. A change must follow a Txn::next_revision() in the same transaction, or be a step of a BulkChange.
#pragma once

#include <optional>

#include "shm/ring/fifo.hpp"
#include "tabq/clock.hpp"
#include "tags.hpp"
#include "txn.hpp"

namespace tabq::queue {

/// The largest item that is copied in or out under the lock.
inline constexpr std::size_t locked_copy_bytes = 32768;

/// A copy of an item's record, and where the item is.
struct Found : Record {
  Ref node = 0;  ///< 0 if the item is in the FIFO.
};

inline Record record_of(Id id, const ring::Entry& entry) {
  return {.id = id,
          .rank = {static_cast<i64>(id), 0},
          .revision = entry.revision,
          .published = entry.revision,
          .block = entry.block,
          .size = entry.size,
          .tags_size = entry.tags_size,
          .added_s = entry.added_s};
}

inline i64 utc_now_ms() { return clock::utc().time_since_epoch().count(); }

/// The value for Record::due_ms. 0 means no time, so a real one is stored as at least 1.
inline i64 due_ms_of(std::optional<Time> due_at) {
  return due_at ? std::max<i64>(due_at->time_since_epoch().count(), 1) : 0;
}

inline Found found_at(const Txn& t, Ref node) { return {t.at<Node>(node).record, node}; }
inline u64 item_count(const Txn& t) { return ring::fifo::count(t.h) + t.q.nodes; }

struct Totals {
  u64 items = 0;
  u64 bytes = 0;
};

/// The settings max_items and max_bytes, or the tab's own limits if those are off.
inline u64 max_items(const Root& q) { return limits::tab_items - q.items_withheld; }
inline u64 max_bytes(const Root& q) { return limits::tab_bytes - q.bytes_withheld; }

/// Whether this much more can be pushed.
inline bool has_room(ring::Header& h, u64 items, u64 bytes) {
  const Root& q = root_of(h);
  return ring::fifo::count(h) + q.nodes + items <= max_items(q) && h.bytes + bytes <= max_bytes(q);
}

std::optional<Found> find(const Txn& t, Id id);
/// Like find(), but throws Code::not_found.
Found get(const Txn& t, Id id);
/// The id of the item with this key, or 0.
Id find_key(const Txn& t, std::string_view key);
Dependency dependency_of(std::string_view tags);
/// The queued items that wait for another (--after), in no order.
std::vector<Dependent> dependents(const Txn& t);

/// One attribute of an item. The view is valid until the item changes.
inline std::optional<std::string_view> item_tag(const Txn& t, const Record& item, std::string_view tag) {
  return find_tag(tags_of(t.segment, item), tag);
}

/// Moves the scheduled items whose time has come into the ready or urgent tree. Commits.
void promote_due(Txn& t);
/// The first, in queue order, of these nodes and the FIFO's head. Either node may be 0.
std::optional<Found> first_of(const Txn& t, Ref urgent, Ref ready);
/// The first queued item that is not waiting for its time or for another item.
inline std::optional<Found> first_ready(const Txn& t) {
  return first_of(t, t.q.urgent.first, t.q.ready.first);
}

/// The queued item that is due soonest, of those that are not due yet.
std::optional<Found> next_due(const Txn& t);
/// A queued item whose dependency can never be met.
std::optional<Found> first_failed_dependent(const Txn& t);

/// Throws Code::conflict if `what`, last changed at revision `changed`, is newer than the caller's `seen`.
void check_unchanged(const Txn& t, std::string_view what, Revision changed, Revision seen);

/// Adds an item to the queue, in a node that the caller has allocated.
void insert_node(Txn& t, Ref node, const Record& record);
/// Stores a changed record, in a new node if the item was in the FIFO. The caller releases a replaced block.
/// If this claims the item, the transaction must not have freed anything.
void update(Txn& t, const Found& item);
/// Makes the node of an item of the FIFO that `claimer` claims, and returns it. The caller must make its
/// entry a gap. The node is filled without the undo log, so the transaction must not have freed anything.
Ref claim_entry(Txn& t, Id id, u32 claimer, Revision revision, bool index_may_grow = true);
/// Takes the item out of the queue. The caller now owns its block and its node.
void detach(Txn& t, const Found& item);
/// Takes the item out of the queue, and frees it.
void erase(Txn& t, const Found& item);

Rank next_front_rank(Txn& t);
/// Gives the record the rank and the priority that put it before every item that could be taken now.
void put_first(Txn& t, Record& item);

/// Frees some buckets that the indexes no longer need. Returns whether there may be more. Commits.
bool trim_indexes(Txn& t);

void write_body(const ring::Segment& segment, Ref block, std::string_view data, std::string_view tags);
/// Allocates a block for an item's data and attributes, and fills it.
Block store_body(Txn& t, std::string_view data, std::string_view tags = {});

/// Makes an item start over: its --if runs again and, for --fresh, the agent's clear command is sent again.
inline void restart_delivery(Txn& t, Id id) {
  if (t.q.agent.clear_sent_for == id) t.set(t.q.agent.clear_sent_for, 0);
}

/// Replaces a small block of text. Returns false, having changed nothing, if there is no space.
bool set_text(Txn& t, Block& field, std::string_view text);

/// Calls `visit(ref, node)` from the most recently touched node back, until it returns false.
template <class Visit>
void each_node(const Txn& t, Visit visit) {
  u64 left = std::min<u64>(t.q.nodes, limits::tab_items);
  for (Ref ref = t.q.newest; ref != 0;) {
    if (left-- == 0) t.segment.damaged("a loop in the list of items");
    const Node& node = t.at<Node>(ref);
    const Ref older = node.older;
    if (!visit(ref, node)) return;
    ref = older;
  }
}

/// Calls `visit(slot, state)` for each worker.
template <class Visit>
void each_worker(const Txn& t, Visit visit) {
  for (u32 slot = 0; slot < ring::slot_count && t.q.workers != 0; ++slot) {
    if (const Ref ref = t.q.client[slot].worker) visit(slot, t.at<WorkerState>(ref));
  }
}

/// Sets all fields of `item` but its data and attributes.
[[gnu::always_inline]] inline void describe(const Record& record, Item& item) {
  item.id = record.id;
  item.state = record.state;
  item.outcome = record.outcome != 0 ? std::optional(static_cast<Outcome>(record.outcome)) : std::nullopt;
  item.revision = record.revision;
  item.attempts = record.attempts;
  item.priority = record.priority;
  item.failures = record.failures;
  item.urgent = record.urgent != 0;
  item.added_at = Time(std::chrono::seconds(record.added_s));
  item.due_at = record.due_ms != 0 ? std::optional(Time(Millis(record.due_ms))) : std::nullopt;
}

void copy_item(const ring::Segment& segment, const Record& record, Item& item);

}  // namespace tabq::queue
