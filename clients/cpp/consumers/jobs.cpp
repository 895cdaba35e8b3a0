/// The calls that end or extend a claim, and those that wait for its result.
#include "clients/cpp/handle.hpp"
#include "dependency_follower.hpp"
#include "shm/ends/pop_end.hpp"
#include "shm/jobs/claims.hpp"
#include "shm/jobs/results.hpp"
#include "shm/turns/owner.hpp"
#include "shm/workers/workers.hpp"

namespace tabq {

using client::call;
using queue::Txn;

namespace {

[[gnu::noinline]] bool ack_with_both_locks(client::Handle& handle, Id id,
                                           std::optional<std::string_view> result) {
  bool has_dependents = false;
  const bool acked = handle.run([&](Txn& t) {
    has_dependents = client::has_unfollowed_dependents(t);
    return queue::ack(t, id, result);
  });
  if (acked && has_dependents) client::DependencyFollower::update(handle);
  return acked;
}

}  // namespace

[[gnu::flatten]] Result<bool> Tab::ack(Id id, std::optional<std::string_view> result) {
  return attempt([&] {
    const auto at_end = [&](client::Attachment& on) {
      ring::EndLock lock(*on.segment, on.h.consumers);
      const bool acked = queue::ack_at_end(lock, on.slot, id);
      if (acked) on.note_change(lock);
      return acked;
    };
    return (!result && handle_->attached(at_end)) || ack_with_both_locks(*handle_, id, result);
  });
}

Result<> Tab::fail(Id id, std::string_view detail) { return call(*handle_, queue::fail_claim, id, detail); }

Result<> Tab::extend(Id id, Millis lease) {
  // Not call(), which would allocate.
  return attempt([&] { handle_->run([&](Txn& t) { queue::extend_lease(t, id, lease); }); });
}

Result<> Tab::release(Id id, Millis delay) {
  return call<void>(*handle_, [&](Txn& t) {
    if (!queue::is_worker(t) && (id != t.q.current || id == 0)) return queue::release_claim(t, id, delay);
    if (delay != Millis(0)) tabq::fail(Code::invalid, "only a claimed item can be released with a delay");
    queue::is_worker(t) ? queue::put_back_item(t, id) : queue::release(t, id);
  });
}

Result<std::optional<ItemResult>> Tab::result(Id id, Millis timeout) {
  return attempt([&] {
    std::optional<ItemResult> found;
    handle_->wait_until(ring::deadline_after(timeout), [&](Txn& t) {
      handle_->reap_claimers(t);
      return (found = queue::result_of(t, id)).has_value();
    });
    return found;
  });
}

Result<std::vector<Id>> Tab::ended(std::span<const Id> ids) {
  return call<std::vector<Id>>(*handle_, [&](Txn& t) {
    handle_->reap_claimers(t);
    queue::lapse_leases(t);
    std::vector<Id> found;
    std::ranges::copy_if(ids, std::back_inserter(found), [&](Id id) { return !queue::is_pending(t, id); });
    return found;
  });
}

}  // namespace tabq
