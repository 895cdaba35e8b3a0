/// Adds what the two ends (shm/ends) have done alone to the state that everything else reads.
#include <algorithm>

#include "acks.hpp"
#include "claim_list.hpp"
#include "store.hpp"

namespace tabq::queue {
namespace {

/// The indexes of EndClaims that are in use, by id. Calls `visit(index)` for each.
template <class Visit>
void each_end_claim(const EndClaims& claims, Visit visit) {
  std::array<u32, EndClaims::most> used{};
  u32* end = used.data();
  for (u32 index = 0; index < EndClaims::most; ++index) {
    if (claims.ids[index] != 0) *end++ = index;
  }
  std::sort(used.data(), end, [&](u32 a, u32 b) { return claims.ids[a] < claims.ids[b]; });
  std::for_each(used.data(), end, visit);
}

/// Records an ack for each id in [first, end) that is no longer claimed. Returns how many.
u64 record_end_acks(Txn& t, Id first, Id end) {
  const u64 before = t.q.acks.count;
  each_end_claim(t.q.end_claims, [&](u32 index) {
    const Id id = t.q.end_claims.ids[index];
    if (id < first || id >= end) return;
    record_acks(t, std::exchange(first, id + 1), id, false);
  });
  record_acks(t, first, end, false);
  return t.q.acks.count - before;
}

void fold_progress(Txn& t) {
  ring::Header& h = t.h;
  const ring::Progress pushed = h.producers.progress.load();
  const ring::Progress taken = h.consumers.progress.load();
  const Id head = h.head + taken.items;
  const bool claimed = t.q.end_claims.in_use != 0;
  if (head > h.tail + pushed.items || taken.bytes > h.bytes + pushed.bytes ||
      (claimed && taken.items > EndClaims::most_unfolded)) {
    t.segment.damaged("more taken than was pushed");
  }
  const u64 acked = claimed ? record_end_acks(t, h.head, head) : 0;
  t.set_atomic(h.revision, h.revision + pushed.items + taken.items + acked);
  t.set_atomic(h.tail, h.tail + pushed.items);
  t.set_atomic(h.head, head);
  t.set_atomic(h.bytes, h.bytes + pushed.bytes - taken.bytes);
  t.set_atomic(h.producers.progress, {});
  t.set_atomic(h.consumers.progress, {});
  t.commit();
}

/// Gives an item that the consumers' end has claimed its node.
void fold_claim(Txn& t, u32 index) {
  EndClaims& claims = t.q.end_claims;
  const Id id = claims.ids[index];
  // A claimer that died before its commit has left an id that the head has not passed.
  if (id < t.h.head) {
    const EndClaim& claim = claims.claims[index];
    if (id < t.h.swept || claim.claimer >= ring::slot_count) t.segment.damaged("a stray claim");
    // An index that grew could use up the reserve.
    const Ref node = claim_entry(t, id, claim.claimer, claim.revision, claims.reserve != 0);
    auto& record = claim_of(t, node);
    t.set(record.since_ms, claim.since_ms);
    set_lease_until(t, claim_ref(t, node), claim.lease_ms, claim.deadline_ms);
    ring::Entry& entry = ring::fifo::entry(t, id);
    t.set_atomic(entry.removed_at, t.h.revision);
    t.set(t.h.bytes, t.h.bytes + entry.size);
  }
  t.set_atomic(claims.ids[index], 0);
  t.commit();
}

}  // namespace

void fold_ends(Txn& t) {
  fold_progress(t);
  if (t.q.end_claims.in_use != 0) {
    each_end_claim(t.q.end_claims, [&](u32 index) {
      try {
        fold_claim(t, index);
      } catch (const Failure& failure) {
        if (failure.code() != Code::no_space) throw;
        t.abort();
        free_claim_reserve(t);
        fold_claim(t, index);
      }
    });
    t.set(t.q.end_claims.in_use, 0);
    t.commit();
  }
  ring::next_store();
  t.h.producers.interrupted = t.h.consumers.interrupted = 0;
}

void add_claim_reserve(Txn& t) {
  t.set(t.q.end_claims.reserve, ring::pool::try_allocate(t, EndClaims::reserve_bytes));
  t.commit();
}

void free_claim_reserve(Txn& t) {
  if (t.q.end_claims.reserve == 0) return;
  ring::pool::free(t, t.q.end_claims.reserve, EndClaims::reserve_bytes);
  t.set(t.q.end_claims.reserve, 0);
  t.commit();
}

}  // namespace tabq::queue
