/// The queue's part of a segment. Any change here needs a new ring::layout_version.
///
/// An item that is simply queued is an entry of the FIFO (ring/fifo.hpp). Any other (parked, claimed, moved,
/// edited, keyed, prioritised or scheduled) is a Node, which is found through indexes.hpp. Queue order is by
/// priority and then by rank. An item in the FIFO has the priority 0 and the rank (its id, 0).
#pragma once

#include <compare>
#include <limits>

#include "shm/ring/hash_table.hpp"
#include "shm/types/turn_state.hpp"

namespace tabq::queue {

using ring::Block;
using ring::Links;
using ring::Ref;
using ring::Tree;

struct Rank {
  i64 major = 0;  ///< An id, or negative for an item put at the front.
  u64 minor = 0;  ///< Orders the items that were moved between two majors.
  friend auto operator<=>(const Rank&, const Rank&) = default;
};

/// An item's place in the queue. The lesser goes first.
struct Order {
  i64 negated_priority = 0;
  Rank rank;
  friend auto operator<=>(const Order&, const Order&) = default;
};

/// Which treap a node is in, or for a claim, that it is in the list of claims. Root::current is in none, and
/// so is a parked item unless it is set aside.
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
  std::int32_t priority = 0;
  u32 failures = 0;
  u16 claimer = 0;  ///< The slot of the client that has claimed it, or 0.
  State state = State::queued;
  u8 outcome = 0;  ///< The Outcome of an item that is stopped or set aside, or 0.
  u8 urgent = 0;   ///< Goes first, and ignores the pause and the countdown. See Tab::now().
  Place place = Place::none;
  Dependency dependency = Dependency::none;  ///< Derived from its attributes.

  [[nodiscard]] Block body() const { return {block, size + tags_size, published}; }
  [[nodiscard]] Order order() const { return {-i64{priority}, rank}; }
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
    return active_or_stopped() != other.active_or_stopped() ? active_or_stopped() : order() < other.order();
  }
};

struct Node {
  Record record;
  Revision touched;  ///< When any field of the record last changed.
  Links by_id;
  Links by_key;
  Links by_place;
  Ref older;  ///< Nodes are linked in order of `touched`, so that the changed ones are at the end.
  Ref newer;
};

/// What is known of a claim, besides Record::claimer. See claim_list.hpp. Not journaled.
struct ClaimRecord {
  Ref node = 0;
  Ref older = 0;
  Ref newer = 0;
  u32 unused = 0;
  i64 since_ms = 0;     ///< UTC.
  i64 lease_ms = 0;     ///< 0 with no lease. The fields below are then unused.
  i64 deadline_ms = 0;  ///< On the monotonic clock, so that no lease lapses while the machine sleeps.
  Links by_deadline{};
};

/// A claim that was made with only the consumers' lock. The fields are those of Record and ClaimRecord.
struct EndClaim {
  Revision revision = 0;
  i64 since_ms = 0;
  i64 lease_ms = 0;
  i64 deadline_ms = 0;
  u32 claimer = 0;
};

/// The claims of the consumers' end (ends/pop_end.hpp). Their items stay in their slots, behind the head,
/// until an ack or the next fold.
struct alignas(2 * ring::line_bytes) EndClaims {
  static constexpr u32 most = 32;
  /// A fold records this many acks in one transaction.
  static constexpr u32 most_unfolded = 32768;
  /// A slab for each size of node, claim and copied data, and one more so that the slabs can be aligned.
  static constexpr u32 reserve_bytes = 10 * ring::slab_bytes;
  static constexpr i64 no_deadline = std::numeric_limits<i64>::max();

  /// Memory that a fold frees if it finds no other for these claims. Without it, the end makes none.
  Ref reserve;
  u32 in_use;                ///< The end's progress is of claims, and not of pops.
  i64 first_deadline_ms;     ///< No lease here lapses before this. Valid while `in_use`.
  std::array<Id, most> ids;  ///< 0 where there is no claim.
  std::array<EndClaim, most> claims;
};

/// The items that a client had claimed until its lease lapsed or a person cancelled it. A circular array.
struct LostClaims {
  u64 count;
  std::array<Id, 511> ids;
};

/// Consecutive ids that were acked. See acks.hpp.
struct AckRange {
  static constexpr u64 most_more = 1023;
  u64 bits;  ///< The first id, then how many more there are in 10 bits, and then `logged`.

  static AckRange of(Id first, Id last, bool logged) {
    return {first << 11 | (last - first) << 1 | u64{logged}};
  }
  [[nodiscard]] Id first() const { return bits >> 11; }
  [[nodiscard]] Id last() const { return first() + (bits >> 1 & most_more); }
  /// Whether their items went into the history.
  [[nodiscard]] bool logged() const { return (bits & 1) != 0; }
};

struct Acks {
  u64 count;   ///< Since the segment was made.
  u64 logged;  ///< How many of those went into the history.
  u64 first;   ///< Ranges are numbered, and [first, next) are kept.
  u64 next;
  std::array<AckRange, 1024> ranges;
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
  u32 claims;  ///< How many items it has claimed.
  u32 editing;
  Ref worker;       ///< A WorkerState, if the client is a worker.
  Ref lost_claims;  ///< A LostClaims, or 0.
  u32 consumer;     ///< It has called pop or claim, and `program` has the name of its program.
  std::array<char, 16> program;
};

inline constexpr u32 history_slots = 1024;

struct Root {
  // Read by every operation.
  BulkChange bulk;
  u64 nodes;
  u64 queued_nodes;  ///< The nodes that are ready, urgent, scheduled or dependent.
  u64 claimed;
  // Copies of the settings that each push or claim needs. See cache_settings().
  u32 items_withheld;  ///< limits::tab_items minus max_items, so that 0 is the default.
  u32 bytes_withheld;
  i64 lease_ms;

  u64 parked;
  u64 set_aside_count;

  Agent agent;
  Shown shown;
  u32 clients;
  u32 editors;
  u32 workers;
  u32 consumers;
  u32 failures;             ///< How many items in a row the workers have set aside.
  Revision pause_revision;  ///< When `paused` last changed.
  /// Nonzero if the stopped item's present text was never sent as a prompt, so there is no work to resume.
  u64 never_sent;
  u64 failed_attempts;  ///< Of jobs, since the segment was made.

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
  u64 captured_acks;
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
  Tree leases;
  Ref oldest;
  Ref newest;
  Ref oldest_claim;
  Ref newest_claim;
  ring::Buckets ids;
  ring::Buckets keys;
  EndClaims end_claims;
  Acks acks;  ///< The ranges are journaled.
  std::array<Ref, history_slots> history;
  std::array<Client, ring::slot_count> client;
};

static_assert(sizeof(AckRange) == 8 && sizeof(Node) == 128 && sizeof(TurnRecord) <= sizeof(Node));
static_assert(ring::root_offset + sizeof(Root) <= ring::pool_start);
static_assert(history_slots > limits::history_turns);

}  // namespace tabq::queue
