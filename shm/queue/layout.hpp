/// The queue's part of a segment. Any change here needs a new ring::layout_version.
///
/// An item that just waits its turn is an entry of the FIFO. Any other (parked, claimed, moved, edited,
/// keyed or scheduled) is a Node, off the FIFO's path. Queue order is the order of ranks, and an item in
/// the FIFO has the rank (its id, 0).
#pragma once

#include <compare>

#include "shm/ring/layout.hpp"
#include "shm/types/turn_state.hpp"

namespace tabq::queue {

using ring::Block;
using ring::Ref;

struct Rank {
  i64 major = 0;  ///< An id, or below 1 for an item put at the front.
  u64 minor = 0;  ///< Room for moves between two majors.
  friend auto operator<=>(const Rank&, const Rank&) = default;
};

/// The tree that a node is in, besides those of ids and keys.
enum class Place : u8 { none, ready, urgent, scheduled, dependent, claimed };

/// Whether an item waits for another.
enum class Dependency : u8 { none, failed, unmet };

/// All that is known of an item, wherever it lives.
struct Record {
  Id id = 0;
  Rank rank;
  Revision revision = 0;   ///< When a client last changed it.
  Revision published = 0;  ///< When its block was published.
  i64 due_ms = 0;          ///< UTC, or 0.
  Ref block = 0;
  u32 size = 0;
  u32 tags_size = 0;
  u32 added_s = 0;
  u32 attempts = 0;
  u32 text_age = 0;  ///< How many revisions before `born` its data last changed, or at least how many.
  u16 claimer = 0;   ///< A slot, or 0.
  State state = State::queued;
  u8 outcome = 0;
  u8 urgent = 0;
  Place place = Place::none;
  Dependency dependency = Dependency::none;  ///< Follows from its tags.

  [[nodiscard]] Block body() const { return {block, size + tags_size, published}; }
  [[nodiscard]] Revision text_revision() const { return published - text_age; }
  /// Active and stopped items stand ahead of all others.
  [[nodiscard]] bool active_or_stopped() const { return state == State::active || state == State::stopped; }
  [[nodiscard]] bool before(const Record& other) const {
    return active_or_stopped() != other.active_or_stopped() ? active_or_stopped() : rank < other.rank;
  }
};

using Links = std::array<Ref, 2>;

struct Node {
  Record record;
  u64 key_hash;      ///< 0 with no key.
  Revision touched;  ///< When anything in it last changed.
  Links by_id;
  Links by_key;
  Links by_place;
  Ref older;  ///< All nodes are listed by `touched`, so that a capture finds the changed ones at the end.
  Ref newer;
};

struct Tree {
  Ref root;
  Ref first;
};

/// A finished turn. It takes over its item's node and block, so logging one needs no room.
struct TurnRecord {
  Id id;
  Block body;
  Block detail;
  i64 started_ms;
  i64 ended_ms;
  u32 tags_size;
  u32 outcome;
};

/// An item whose memory is allocated, and that is not in the queue yet.
struct Staged {
  Ref block;
  u32 size;
  u32 tags_size;
  Ref node;  ///< 0 for one that goes to the FIFO.
};

struct List {
  Ref ref;
  u32 capacity_bytes;
  u32 count;
  u32 done;
};

/// A change too big for one transaction. Writing it here commits it, it then runs in steps that cannot
/// fail, and whoever takes the lock next finishes it. So nobody sees it half done.
struct BulkChange {
  enum Step : u32 { clear = 1, add = 2, remove = 4, restore = 8, cancel_now = 16 };
  u32 steps;
  u32 added_s;
  i64 first_front;
  List list;  ///< Staged for `add` and `restore`, Id for `remove`.
};

struct Client {
  List stage;
  Ref claims;  ///< A tree of nodes.
  u32 editing;
};

inline constexpr u32 index_roots = 1024;
inline constexpr u32 history_slots = 1024;

struct Root {
  // Read by every operation.
  BulkChange bulk;
  u64 nodes;
  u64 queued_nodes;  ///< Nodes that are ready, urgent, waiting or dependent.
  u64 claimed;
  u64 parked;

  Agent agent;
  Shown shown;
  u32 clients;
  u32 editors;
  Revision pause_revision;
  /// The agent has not had the stopped item's present text as a prompt, so no other turn can finish it.
  u64 unsent;

  // Journaled, with the items and the history.
  u64 paused;
  Id current;  ///< The item in a turn, or stopped.
  i64 started_ms;
  i64 ended_ms;
  i64 front;  ///< The major of the last item put at the front.
  Block detail;
  Block notice;
  Block attributes;
  Counts counts;
  Block removals;              ///< See removal.hpp.
  Revision removals_revision;  ///< When they last changed.

  /// Turns are numbered. [first_turn, next_turn) is the history, and [swept_turn, first_turn) is to be freed.
  u64 swept_turn;
  u64 first_turn;
  u64 next_turn;
  u64 history_bytes;

  // What the last capture held.
  Revision captured_revision;
  Id captured_tail;
  u64 captured_turn;
  Ref removed;  ///< A stack of captured ids that have gone since, but for those that left by the head.
  u32 removed_overflowed;  ///< There was no room for one, so the next capture must be full.

  // Where this segment came from.
  u64 previous_segment;
  Revision recovered_revision;  ///< The last of the previous segment's that the journal had.
  Revision first_revision;

  Tree ready;
  Tree urgent;
  Tree scheduled;
  Tree dependent;
  Ref oldest;
  Ref newest;
  std::array<Ref, index_roots> ids;
  std::array<Ref, index_roots> keys;
  std::array<Ref, history_slots> history;
  std::array<Client, ring::slot_count> client;
};

static_assert(sizeof(Node) == 128 && sizeof(TurnRecord) <= sizeof(Node));
static_assert(ring::root_offset + sizeof(Root) <= ring::pool_start);
static_assert(history_slots > limits::history_turns);

}  // namespace tabq::queue
