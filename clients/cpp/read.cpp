/// The calls that only read.
#include "handle.hpp"
#include "hold_text.hpp"
#include "shm/queue/tags.hpp"
#include "shm/tab/clients.hpp"
#include "shm/tab/packed_items.hpp"
#include "shm/tab/snapshot.hpp"
#include "shm/turns/status.hpp"

namespace tabq {
namespace {

using client::Attachment;
using client::Handle;
using queue::Snapshot;
using queue::Txn;

Status status_of(Txn& t) {
  queue::reap_owner_and_editors(t);
  Status status = queue::status(t);
  queue::add_hold_text(t, status);
  return status;
}

Status status_for_listing(Txn& t) {
  if (t.q.claimed != 0) queue::reap(t);
  return status_of(t);
}

/// Takes a snapshot, in the same transaction as `before(txn)`, and returns `copy(snapshot)`, which runs with
/// the lock free. It tries again if the snapshot's reader is cancelled.
template <class Before, class Copy>
auto read_snapshot(Handle& handle, Snapshot::Of of, Before before, Copy copy) {
  return handle.attached([&](Attachment& on) {
    for (int tries = 0; tries < 8; ++tries) {
      Snapshot snapshot = handle.run_on(on, [&](Txn& t) {
        before(t);
        return Snapshot(t, of);
      });
      auto copied = attempt([&] { return copy(snapshot); });
      const bool still_valid = snapshot.still_valid();
      on.release({Attachment::Lease::Kind::reader, snapshot.ticket()});
      if (still_valid) return std::move(copied).value();
    }
    fail(Code::busy, "tab \"{}\" is too short of room to be read while it changes", handle.name);
  });
}

}  // namespace

Result<Status> Tab::status() {
  return attempt([&] { return handle_->run(status_of); });
}

Result<Listing> Tab::items(Page page) {
  return attempt([&] {
    Listing listing;
    const auto before = [&](Txn& t) { listing.status = status_for_listing(t); };
    listing.items =
        read_snapshot(*handle_, Snapshot::Of::items, before, [&](Snapshot& all) { return all.items(page); });
    return listing;
  });
}

Result<PackedListing> Tab::packed_items() {
  return attempt([&] {
    PackedListing listing;
    const auto before = [&](Txn& t) { listing.status_ = status_for_listing(t); };
    listing.chunks_ = read_snapshot(*handle_, Snapshot::Of::items, before,
                                    [](Snapshot& all) { return all.packed_items(); });
    return listing;
  });
}

void PackedListing::each(const std::function<void(const Item&)>& visit) const {
  Item item;
  for (std::string_view chunk : chunks_) {
    while (!chunk.empty()) {
      queue::unpack_item(chunk, item);
      visit(item);
    }
  }
}

Result<Item> Tab::item(Id id) {
  return attempt([&] {
    Item item;
    Attachment* on = nullptr;
    const queue::Taken taken = handle_->attached([&](Attachment& present) {
      on = &present;
      return handle_->run_on(present, [&](Txn& t) {
        const queue::Taken read = queue::copy_or_pin(t, queue::get(t, id), item);
        t.commit();
        return read;
      });
    });
    on->copy_if_pinned(taken, item);
    return item;
  });
}

Result<std::vector<Turn>> Tab::history() {
  return attempt([&] {
    return read_snapshot(
        *handle_, Snapshot::Of::history, [](Txn&) {},
        [](const Snapshot& snapshot) {
          std::vector<Turn> turns;
          turns.reserve(snapshot.turns.size());
          for (const queue::StoredTurn& turn : snapshot.turns) {
            turns.push_back({turn.id, std::string(turn.data), static_cast<Outcome>(turn.outcome),
                             Time(Millis(turn.started_ms)), Time(Millis(turn.ended_ms)),
                             std::string(turn.detail), queue::decode_tags(turn.tags)});
          }
          return turns;
        });
  });
}

Result<bool> Tab::wait_change(std::uint32_t seen, Millis timeout) {
  return attempt([&] {
    const auto deadline = ring::deadline_after(timeout);
    for (Attachment& on = handle_->attachment();;) {
      if (on.h.change.value.load() != seen || !on.current()) return true;
      const auto left = deadline - ring::Steady::now();
      if (left <= Millis(0)) return false;
      ring::sleep_on(on.h, on.h.change, seen, left);
    }
  });
}

}  // namespace tabq
