/// The list of a tab's claims, oldest first, and the tree of their leases. Nothing here commits.
#pragma once

#include "indexes.hpp"
#include "store.hpp"

namespace tabq::queue {

/// A claimed node is in no treap, so the first of those links is free to lead to its claim.
inline Ref claim_ref(const Txn& t, Ref node) { return t.at<Node>(node).by_place[0]; }
inline ClaimRecord& claim_of(const Txn& t, Ref node) { return t.at<ClaimRecord>(claim_ref(t, node)); }

/// The lease of a new claim, or 0 for none. `asked` is as for Tab::claim().
inline Millis lease_of_claim(const Root& q, Millis asked) {
  if (asked == Millis(0)) asked = Millis(q.lease_ms);
  return asked == forever ? Millis(0) : asked;
}

/// Gives a claim a lease, or none if `lease_ms` is 0.
inline void set_lease_until(Txn& t, Ref ref, i64 lease_ms, i64 deadline_ms) {
  auto& claim = t.at<ClaimRecord>(ref);
  if (claim.lease_ms != 0) ByDeadline::erase(t, t.q.leases, ref);
  t.set(claim.lease_ms, lease_ms);
  if (lease_ms == 0) return;
  t.set(claim.deadline_ms, deadline_ms);
  ByDeadline::insert(t, t.q.leases, ref);
}

/// The same for a lease that starts now.
inline void set_lease(Txn& t, Ref ref, Millis lease) {
  set_lease_until(t, ref, lease.count(), (clock::monotonic() + lease).count());
}

/// Counts a claim of the node's claimer, or its end.
inline void count_claim(Txn& t, Ref node, int change) {
  u32& claims = t.q.client[t.at<Node>(node).record.claimer].claims;
  t.set(claims, claims + change);
  t.set(t.q.claimed, t.q.claimed + change);
}

/// Fills the claim without the undo log, so the transaction must not have freed anything.
inline void add_claim(Txn& t, Ref node) {
  const Ref ref = ring::pool::allocate(t, sizeof(ClaimRecord));
  const i64 now_ms = utc_now_ms();
  ring::next_store();
  t.at<ClaimRecord>(ref) = {.node = node, .older = t.q.newest_claim, .since_ms = now_ms};
  t.set(t.q.newest_claim != 0 ? t.at<ClaimRecord>(t.q.newest_claim).newer : t.q.oldest_claim, ref);
  t.set(t.q.newest_claim, ref);
  t.set(t.at<Node>(node).by_place[0], ref);
  count_claim(t, node, 1);
}

inline void drop_claim(Txn& t, Ref node) {
  const Ref ref = claim_ref(t, node);
  const auto& claim = t.at<ClaimRecord>(ref);
  if (claim.lease_ms != 0) ByDeadline::erase(t, t.q.leases, ref);
  t.set(claim.older != 0 ? t.at<ClaimRecord>(claim.older).newer : t.q.oldest_claim, claim.newer);
  t.set(claim.newer != 0 ? t.at<ClaimRecord>(claim.newer).older : t.q.newest_claim, claim.older);
  ring::pool::free(t, ref, sizeof(ClaimRecord));
  count_claim(t, node, -1);
  // Another thread of the claimer may wait for this claim to end. See jobs/suspects.hpp.
  if (t.at<Node>(node).record.failures != 0) t.wake_consumers();
}

/// How long until the next lease lapses, if any claim has one.
inline std::optional<Millis> next_lapse(const Txn& t) {
  if (t.q.leases.first == 0) return std::nullopt;
  return Millis(t.at<ClaimRecord>(t.q.leases.first).deadline_ms) - clock::monotonic();
}

/// Calls `visit(claim, record)` from the oldest claim on, until it returns false. It may end that claim.
template <class Visit>
void each_claim(const Txn& t, Visit visit) {
  u64 left = std::min<u64>(t.q.claimed, limits::tab_items);
  for (Ref ref = t.q.oldest_claim; ref != 0;) {
    if (left-- == 0) t.segment.damaged("a loop in the list of claims");
    const auto& claim = t.at<ClaimRecord>(ref);
    const Record& item = t.at<Node>(claim.node).record;
    if (item.claimer == 0 || item.claimer >= ring::slot_count) t.segment.damaged("a stray claim");
    ref = claim.newer;
    if (!visit(claim, item)) return;
  }
}

}  // namespace tabq::queue
