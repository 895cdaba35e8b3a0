#include "attachment.hpp"

#include <fcntl.h>
#include <sys/mman.h>

#include "base/fail.hpp"
#include "queue/clients.hpp"
#include "ring/blocks.hpp"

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
  segment->on_dirty = [link, id = segment->id()] { (void)link->ring(id); };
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
    if (attachment->current()) {
      queue::Txn t(*attachment->segment, attachment->slot);
      ring::unpin(t, t.slot, ticket);
      t.commit();
    }
    attachment.reset();
    bytes = {};
  });
}

}  // namespace tabq::client
