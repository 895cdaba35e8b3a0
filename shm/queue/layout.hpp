/// The queue's part of a segment. Any change here needs a new ring::layout_version.
///
/// An item that is simply queued is an entry of the FIFO (ring/fifo.hpp). Any other (parked, claimed, moved,
/// edited, keyed or scheduled) is a Node, which is found through search trees (tree.hpp). Queue order is the
/// order of ranks, and an item in the FIFO has the rank (its id, 0).
#pragma once

#include <compare>

#include "shm/ring/layout.hpp"
#include "shm/types/turn_state.hpp"

namespace tabq::queue {

using ring::Block;
using ring::Ref;

struct Rank {
  i64 major = 0;  ///< An id, or negative for an item put at the front.
  u64 minor = 0;  ///< Orders the items that were moved between two majors.
  friend auto operator<=>(const Rank&, const Rank&) = default;
};

/// Which tree a node is in, besides those of ids and keys. Root::current is in none, and so is a parked
/// item unless it is set aside.
enum class Place : u8 { none, ready, urgent, scheduled, dependent, claimed, set_aside };

/// Whether an item waits for another (tag::after). `failed` means that the wait can never end.
enum class Dependency : u8 { none, failed, unmet };

/// An item's metadata, whether it is in the FIFO or in a node.
struct Record {
  Id id = 0;
  Rank rank;
  Revision revision = 0;   ///< The tab's revision when a client last changed the item.
  Revision published = 0;  ///< The tab's revision when the block was written.
  i64 due_ms = 0;          ///< UTC, or 0 if it is not scheduled.
  Ref block = 0;           ///< The data, and then the attributes (tags.hpp).
  u32 size = 0;
  u32 tags_size = 0;
  u32 added_s = 0;
  u32 attempts = 0;
  u32 text_age = 0;  ///< `published` minus the revision of the data's last change, capped.
  u16 claimer = 0;   ///< The slot of the client that has claimed it, or 0.
  State state = State::queued;
  u8 outcome = 0;  ///< The Outcome of an item that is stopped or set aside, or 0.
  u8 urgent = 0;   ///< Goes first, and ignores the pause and the countdown. See Tab::now().
  Place place = Place::none;
  Dependency dependency = Dependency::none;  ///< Derived from its attributes.

  [[nodiscard]] Block body() const { return {block, size + tags_size, published}; }
  [[nodiscard]] Revision text_revision() const { return published - text_age; }
  /// Active and stopped items are listed before all others, whatever their rank.
  [[nodiscard]] bool active_or_stopped() const { return state == State::active || state == State::stopped; }
  [[nodiscard]] bool is_set_aside() const { return state == State::parked && outcome != 0; }
  [[nodiscard]] bool outlives_clear() const { return active_or_stopped() || is_set_aside(); }
  /// A stopped item must have an outcome, a parked one may, and no other does.
  [[nodiscard]] bool outcome_fits_state() const {
    return state == State::parked || (outcome != 0) == (state == State::stopped);
  }
  [[nodiscard]] bool before(const Record& other) const {
    return active_or_stopped() != other.active_or_stopped() ? active_or_stopped() : rank < other.rank;
  }
};

using Links = std::array<Ref, 2>;

struct Node {
  Record record;
  u64 key_hash;      ///< 0 if the item has no key.
  Revision touched;  ///< When any field of the record last changed.
  Links by_id;
  Links by_key;
  Links by_place;
  Ref older;  ///< Nodes are linked in order of `touched`, so that the changed ones are at the end.
  Ref newer;
};

struct Tree {
  Ref root;
  Ref first;  ///< The node with the least key.
};

/// A finished turn. It reuses its item's node and block, so logging a turn needs no allocation.
struct TurnRecord {
  Id id;
  Block body;
  Block detail;  ///< Turn::detail.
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
  Ref node;  ///< 0 for an item that goes into the FIFO.
};

/// An array in the pool, of which the first `done` elements have been processed.
struct List {
  Ref ref;
  u32 capacity_bytes;
  u32 count;
  u32 done;
};

/// A change that is too big for one transaction. One commit records it here, and it then runs in steps that
/// cannot fail. If its process dies, the next Txn finishes it first, so nobody sees it half done.
struct BulkChange {
  enum Step : u32 { clear = 1, add = 2, remove = 4, restore = 8, clear_urgent = 16 };
  u32 steps;  ///< The Steps that remain, or 0 if no change is under way.
  u32 added_s;
  i64 first_front;  ///< Element N of `list`, if it goes to the front, gets this Rank::major plus N.
  List list;        ///< Of Staged for `add` and `restore`, and of Id for `remove`.
};

struct Client {
  List stage;  ///< Of Staged: the items that this client is about to add.
  Ref claims;  ///< The root of a tree of the nodes that it has claimed.
  u32 editing;
  Ref worker;  ///< A WorkerState, if the client is a worker.
};

inline constexpr u32 index_roots = 1024;
inline constexpr u32 history_slots = 1024;

struct Root {
  // Read by every operation.
  BulkChange bulk;
  u64 nodes;
  u64 queued_nodes;  ///< The nodes that are ready, urgent, scheduled or dependent.
  u64 claimed;
  u64 parked;
  u64 set_aside_count;

  Agent agent;
  Shown shown;
  u32 clients;
  u32 editors;
  u32 workers;
  u32 failures;             ///< How many items in a row the workers have set aside.
  Revision pause_revision;  ///< When `paused` last changed.
  /// Nonzero if the stopped item's present text was never sent as a prompt, so there is no work to resume.
  u64 never_sent;

  // Journaled, with the items and the history.
  u64 paused;
  Id current;  ///< The item that is in a turn or stopped, or 0.
  i64 started_ms;
  i64 ended_ms;
  i64 front;  ///< The Rank::major of the last item put at the front.
  Block detail;
  Block notice;  ///< Why tabq itself paused the tab.
  Block attributes;
  Counts counts;
  Block removals;              ///< See removal.hpp.
  Revision removals_revision;  ///< When `removals` last changed.

  /// Turns are numbered. [first_turn, next_turn) is the history, and [swept_turn, first_turn) is to be freed.
  u64 swept_turn;
  u64 first_turn;
  u64 next_turn;
  u64 history_bytes;

  // How far the last capture, or snapshot for the journal (tab/snapshot.hpp), reached.
  Revision captured_revision;
  Id captured_tail;
  u64 captured_turn;
  Ref removed;  ///< A stack of the captured ids that were removed since, except from the FIFO's head.
  u32 removed_overflowed;  ///< `removed` could not grow, so the next capture must be a full one.

  // Set when the segment is built from a journal.
  u64 previous_segment;
  Revision recovered_revision;  ///< The previous segment's last revision that was in the journal.
  Revision first_revision;

  Tree ready;
  Tree urgent;
  Tree scheduled;
  Tree dependent;
  Tree set_aside;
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
