#include "attachment.hpp"

#include <fcntl.h>
#include <sys/mman.h>

#include <mutex>

#include "base/text/fail.hpp"
#include "shm/ring/blocks.hpp"
#include "shm/tab/clients.hpp"

namespace tabq::client {

Attachment::Attachment(const std::shared_ptr<const Link>& link, const Link::Located& where,
                       Millis lock_timeout)
    : segment(ring::Segment::open(where.segment)),
      h(segment->header()),
      beacon_path(where.beacon),
      liveness_(fmt::format("/proc/self/fd/{}", segment->file().get())) {
  const Fd beacon = Fd::open(where.beacon, O_RDONLY);
  if (beacon.stat().st_size < 8) fail(Code::lost, "{} is empty", where.beacon);
  void* word = ::mmap(nullptr, sizeof(ring::u64), PROT_READ, MAP_SHARED, beacon.get(), 0);
  if (word == MAP_FAILED) fail_errno("map", where.beacon);
  beacon_.reset(static_cast<const std::atomic<ring::u64>*>(word));

  segment->lock_timeout = lock_timeout;
  segment->on_dirty = [link, id = segment->id()] {
    // Not left to the handle's thread, as the process may end right after this change.
    if (!link->ring(id)) (void)attempt([&] { link->start(); });
  };
  if (!segment->intact()) segment->damaged("its header is overwritten");
  queue::Txn t(*segment, ring::slot_count);
  slot = queue::join(t, liveness_.fd());
}

Attachment::~Attachment() {
  // If this fails, the slot is reaped like any dead client's.
  if (!current()) return;
  (void)attempt([&] {
    queue::Txn t(*segment, slot);
    queue::vacate(t, slot);
  });
}

Pin Attachment::pin_of(const queue::Taken& taken) {
  Pin pin;
  pin.attachment = shared_from_this();
  pin.ticket = taken.pin;
  pin.bytes = {segment->bytes(taken.record.block, taken.record.size), taken.record.size};
  return pin;
}

void Attachment::copy_if_pinned(const queue::Taken& taken, Item& into) {
  if (!taken.pinned) return;
  const Pin pin = pin_of(taken);
  queue::copy_item(*segment, taken.record, into);
}

void Attachment::release(Held held) {
  if (!current()) return;
  try {
    queue::Txn t(*segment, slot);
    if (held.kind == Held::Kind::reader) {
      ring::end_reading(t, slot, held.ticket);
    } else {
      ring::unpin(t, slot, held.ticket);
    }
    t.commit();
  } catch (const Failure& failure) {
    if (failure.code() != Code::busy) throw;
    const std::lock_guard lock(overdue_mutex_);
    overdue_.push_back(held);
  }
}

void Attachment::release_overdue() {
  std::unique_lock lock(overdue_mutex_);
  if (overdue_.empty() || ring::lock_holder(*segment) != 0) return;
  const std::vector<Held> all = std::exchange(overdue_, {});
  lock.unlock();
  for (const Held held : all) release(held);
}

void Attachment::Unmap::operator()(const std::atomic<ring::u64>* word) const {
  ::munmap(const_cast<std::atomic<ring::u64>*>(word), sizeof *word);
}

Pin& Pin::operator=(Pin&& other) noexcept {
  if (this == &other) return *this;
  Pin old;
  old.attachment = std::exchange(attachment, std::move(other.attachment));
  old.ticket = std::exchange(ticket, other.ticket);
  bytes = std::exchange(other.bytes, {});
  return *this;
}

Pin::~Pin() {
  if (attachment) (void)release();
}

Result<> Pin::release() noexcept {
  return attempt([&] {
    if (!attachment) fail(Code::invalid, "this view was already released");
    attachment->release({Attachment::Held::Kind::pin, ticket});
    attachment.reset();
    bytes = {};
  });
}

}  // namespace tabq::client
