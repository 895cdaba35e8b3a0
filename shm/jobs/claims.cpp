#include "claims.hpp"

#include <algorithm>

#include "base/text/fail.hpp"
#include "shm/queue/acks.hpp"
#include "shm/queue/claim_list.hpp"
#include "shm/queue/history.hpp"
#include "shm/turns/set_aside.hpp"
#include "shm/turns/settings.hpp"
#include "shm/turns/steps.hpp"
#include "shm/types/stored_text.hpp"
#include "suspects.hpp"

namespace tabq::queue {
namespace {

/// The doubling of retry_backoff ends here, unless the setting itself is longer.
constexpr Millis longest_retry_delay = std::chrono::hours(1);

constexpr u32 most_prefetched_bytes = 512;
/// With this many acks since the last capture, claims at the consumers' end are worth the memory they
/// reserve.
constexpr u64 acks_of_busy_tab = 16;

void check_duration(std::string_view what, Millis duration) {
  if (duration >= Millis(0) && duration <= longest_duration) return;
  fail(Code::invalid, "{} must be from 0 to {}", what, format_duration(longest_duration));
}

/// Remembers that the item's claimer has lost it. With no room for that, its ack of the item, once that has
/// gone, returns false in place of a conflict.
void note_lost_claim(Txn& t, const Record& item) {
  Ref& ref = t.q.client[item.claimer].lost_claims;
  if (ref == 0) {
    t.set(ref, ring::pool::try_allocate(t, sizeof(LostClaims)));
    if (ref == 0) return;
    t.set(t.at<LostClaims>(ref).count, 0);
  }
  auto& lost = t.at<LostClaims>(ref);
  t.set(lost.ids[lost.count % lost.ids.size()], item.id);
  t.set(lost.count, lost.count + 1);
}

bool has_lost_claim(const Txn& t, Id id) {
  const Ref ref = t.q.client[t.slot].lost_claims;
  if (ref == 0) return false;
  const auto& lost = t.at<LostClaims>(ref);
  const std::span ids(lost.ids.data(), std::min<u64>(lost.count, lost.ids.size()));
  return std::ranges::find(ids, id) != ids.end();
}

/// The item, if this client has claimed it, or nothing if it is gone. Otherwise throws Code::conflict.
std::optional<Found> find_own_claim(Txn& t, Id id) {
  lapse_leases(t);
  auto item = find(t, id);
  if (item && item->claimer == t.slot && t.q.client[t.slot].worker == 0) [[likely]]
    return item;
  if (has_lost_claim(t, id)) {
    fail(Code::conflict, "this client's claim on item {} of tab \"{}\" has lapsed or was cancelled", id,
         t.tab());
  }
  if (!item) return std::nullopt;
  fail(Code::conflict, "item {} of tab \"{}\" is {}, and not claimed by this client", id, t.tab(),
       item->is_set_aside() ? "set aside" : name(item->state));
}

Found own_claim(Txn& t, Id id) {
  const auto item = find_own_claim(t, id);
  return item ? *item : get(t, id);
}

/// The item as it is to be queued again, in its old place.
Found unclaimed(const Txn& t, Found item, Millis delay) {
  item.state = State::queued;
  item.claimer = 0;
  if (t.q.paused != 0) item.urgent = 0;
  if (delay > Millis(0)) item.due_ms = due_ms_of(clock::utc() + delay);
  return item;
}

void requeue(Txn& t, Found item) {
  item.revision = t.next_revision();
  update(t, item);
}

/// Must be the first change of its transaction. Does not commit.
void count_failure(Txn& t, Found item, Outcome outcome, std::string_view detail) {
  ++item.attempts;
  ++item.failures;
  const u32 most = count_setting(t, "max_attempts", default_max_attempts);
  if (most != 0 && item.failures >= most) {
    set_aside(t, item, outcome, detail);
  } else {
    const Millis backoff = duration_setting(t, "retry_backoff", default_retry_backoff);
    const u64 seed = item.id << 16 ^ item.failures;
    update_with_detail(t, unclaimed(t, item, retry_delay(backoff, item.failures, seed)), detail);
  }
  t.set(t.q.failed_attempts, t.q.failed_attempts + 1);
}

/// Starts to load what the next claim will need, which in a deep tab of nodes is in no cache.
void prefetch_next_claim(const Txn& t) {
  if (t.q.ready.first == 0) return;
  const Node& next = t.at<Node>(t.q.ready.first);
  const auto prefetch = [&](Ref block, u32 size) {
    for (u32 at = 0; at < std::min(size, most_prefetched_bytes); at += ring::line_bytes)
      ring::prefetch_for_write(t.base() + block + at);
  };
  for (const Ref node : {next.by_place[1], next.older, next.newer}) prefetch(node, sizeof(Node));
  prefetch(next.record.block, next.record.body().size);
  // These are for its ack.
  u64 id = id_hash(next.record.id);
  ring::prefetch_for_write(&ById::bucket_for(t, t.q.ids, id));
  for (const Ref block : {t.q.ready.first, next.record.block})
    prefetch(ring::pool::slab_of(block), sizeof(ring::Slab));
}

/// Returns the node of the item that it claims, or 0 if there is none. Does not commit.
Ref claim_first(Txn& t) {
  if (t.q.queued_nodes != 0) {
    auto item = first_due(t);
    if (item && item->failures != 0) item = pass_over_suspects(t, *item);
    if (item && item->node != 0) {
      item->revision = t.next_revision();
      item->state = State::active;
      item->claimer = t.slot;
      update(t, *item);
      prefetch_next_claim(t);
      return item->node;
    }
  }
  if (t.h.head == t.h.tail) return 0;
  if (t.q.end_claims.reserve == 0 && t.q.acks.count - t.q.captured_acks >= acks_of_busy_tab)
    add_claim_reserve(t);
  const Ref node = claim_entry(t, t.h.head, t.slot, t.next_revision());
  ring::fifo::remove(t, t.h.head);
  return node;
}

}  // namespace

Millis retry_delay(Millis backoff, u32 failures, u64 seed) {
  if (failures < 2) return Millis(0);
  const Millis longest = std::max(backoff, longest_retry_delay);
  const Millis wait = std::min(backoff * (i64{1} << std::min(failures - 2, 22U)), longest);
  return wait + Millis(mix(seed) % (wait.count() / 4 + 1));
}

void join_consumers(Txn& t, std::string_view program) {
  Client& client = t.q.client[t.slot];
  if (client.consumer != 0) return;
  decltype(client.program) name;
  assign(name, program);
  t.set(client.program, name);
  t.set(client.consumer, 1);
  t.set(t.q.consumers, t.q.consumers + 1);
  t.wake_watchers();
  t.commit();
}

void end_consumer(Txn& t, u32 slot) {
  Client& client = t.q.client[slot];
  if (client.claims != 0) {
    const std::string detail = fmt::format(stored_text::claimer_ended, t.h.slots[slot].pid);
    each_claim(t, [&](const ClaimRecord& claim, const Record& item) {
      if (item.claimer != slot) return true;
      count_failure(t, found_at(t, claim.node), Outcome::exited, detail);
      t.commit();
      return client.claims != 0;
    });
  }
  if (client.lost_claims != 0) {
    ring::pool::free(t, client.lost_claims, sizeof(LostClaims));
    t.set(client.lost_claims, 0);
  }
  if (client.consumer != 0) {
    t.set(client.consumer, 0);
    t.set(t.q.consumers, t.q.consumers - 1);
    t.wake_watchers();
  }
  t.commit();
}

bool lapse_first_lease(Txn& t) {
  if (next_lapse(t).value_or(forever) > Millis(0)) return false;
  const auto& claim = t.at<ClaimRecord>(t.q.leases.first);
  const Found item = found_at(t, claim.node);
  if (item.claimer == 0 || item.claimer >= ring::slot_count) t.segment.damaged("a stray lease");
  count_failure(t, item, Outcome::timeout,
                fmt::format(stored_text::lease_lapsed, t.h.slots[item.claimer].pid,
                            format_duration(Millis(claim.lease_ms))));
  note_lost_claim(t, item);
  t.commit();
  return true;
}

void check_lease(Millis lease) {
  if (lease != forever) check_duration("a lease", lease);
}

Taken claim(Txn& t, Item& into, Millis lease) {
  lapse_leases(t);
  const Ref node = claim_first(t);
  if (node == 0) return {};
  lease = lease_of_claim(t.q, lease);
  if (lease != Millis(0)) set_lease(t, t.q.newest_claim, lease);
  const Taken taken = copy_or_pin(t, t.at<Node>(node).record, into);
  t.commit();
  return taken;
}

bool ack(Txn& t, Id id, std::optional<std::string_view> result) {
  if (result && result->size() > limits::result_bytes) {
    fail(Code::invalid, "a result of {} bytes is over the limit of 8 MiB ({} bytes)", grouped(result->size()),
         grouped(limits::result_bytes));
  }
  const auto item = find_own_claim(t, id);
  if (!item) return false;
  // Only the history can tell what was merged into an item, and others may wait for those parts.
  const bool logged = result || (item->tags_size != 0 && item_tag(t, *item, tag::merged));
  if (logged) sweep_history(t);
  t.next_revision();
  if (logged) {
    const Block stored = result.value_or("").empty() ? Block{} : store_body(t, *result);
    log_item(t, *item, Outcome::ok, stored, claim_of(t, item->node).since_ms, utc_now_ms());
  } else {
    erase(t, *item);
  }
  record_acks(t, id, id + 1, logged);
  t.commit();
  return true;
}

void fail_claim(Txn& t, Id id, std::string_view detail) {
  count_failure(t, own_claim(t, id), Outcome::error, bounded_detail(detail, false));
  t.commit();
}

void extend_lease(Txn& t, Id id, Millis lease) {
  check_lease(lease);
  const Ref claim = claim_ref(t, own_claim(t, id).node);
  if (lease == Millis(0)) lease = Millis(t.at<ClaimRecord>(claim).lease_ms);
  set_lease(t, claim, lease == forever ? Millis(0) : lease);
  t.wake_watchers();
  t.commit();
}

void release_claim(Txn& t, Id id, Millis delay) {
  check_duration("a delay", delay);
  Found item = own_claim(t, id);
  if (delay == Millis(0)) ++item.attempts;
  requeue(t, unclaimed(t, item, delay));
  t.commit();
}

void take_back(Txn& t, Id id, bool aside) {
  lapse_leases(t);
  Found item = get(t, id);
  if (item.claimer == 0 || item.claimer >= ring::slot_count) {
    fail(Code::conflict, "no worker has item {} of tab \"{}\": it is {}", id, t.tab(),
         item.is_set_aside() ? "set aside" : name(item.state));
  }
  // The retry of an item that is set aside with no failure counts this attempt.
  if (!aside || item.failures != 0) ++item.attempts;
  if (aside) {
    set_aside(t, item, Outcome::interrupted,
              fmt::format(stored_text::claim_cancelled, t.h.slots[item.claimer].pid));
  } else {
    requeue(t, unclaimed(t, item, {}));
  }
  note_lost_claim(t, item);
  t.commit();
}

}  // namespace tabq::queue
