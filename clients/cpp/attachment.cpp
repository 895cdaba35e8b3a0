#include "attachment.hpp"

#include <fcntl.h>
#include <sys/mman.h>

#include <filesystem>
#include <mutex>

#include "base/os/proc.hpp"
#include "base/text/fail.hpp"
#include "inside_worker.hpp"
#include "shm/ring/blocks.hpp"
#include "shm/tab/client_marks.hpp"
#include "shm/tab/clients.hpp"

namespace tabq::client {

Attachment::Attachment(const std::shared_ptr<const BrokerClient>& broker, const BrokerClient::Located& where,
                       const OpenOptions& options)
    : segment(ring::Segment::open(where.segment)),
      h(segment->header()),
      lock_file_path(where.lock_file),
      liveness_(fd_path(segment->file().get())) {
  const Fd lock_file = Fd::open(where.lock_file, O_RDONLY);
  if (lock_file.stat().st_size < 8) fail(Code::lost, "{} is empty", where.lock_file);
  // The mapping keeps this lock after the descriptor is closed.
  (void)lock_file.try_lock_shared(client_mark(std::filesystem::path(where.segment).parent_path()));
  void* word = ::mmap(nullptr, sizeof(u64), PROT_READ, MAP_SHARED, lock_file.get(), 0);
  if (word == MAP_FAILED) fail_errno("map", where.lock_file);
  published_id_.reset(static_cast<const std::atomic<u64>*>(word),
                      [word](const void*) { ::munmap(word, sizeof(u64)); });

  segment->lock_timeout = options.lock_timeout;
  segment->on_dirty = [broker, id = segment->id()] {
    // This cannot be left to the maintenance thread, because the process may exit right after the change.
    if (!broker->notify_journal(id)) (void)attempt([&] { broker->start(); });
  };
  if (!segment->intact()) segment->damaged("its header is overwritten");
  WorkerItems workers;
  {
    queue::Txn t(*segment, ring::slot_count);
    slot = queue::join(t, liveness_.fd());
    workers = worker_items(t);
  }
  worker_item = client::enclosing_item(workers, segment->name(), options.instance);
}

Attachment::~Attachment() {
  // If this fails, the slot is reaped like any dead client's.
  if (!current()) return;
  (void)attempt([&] {
    queue::Txn t(*segment, slot);
    queue::free_slot(t, slot);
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

void Attachment::release(Lease lease) {
  if (!current()) return;
  try {
    queue::Txn t(*segment, slot);
    if (lease.kind == Lease::Kind::reader) {
      ring::end_reading(t, slot, lease.ticket);
    } else {
      ring::unpin(t, slot, lease.ticket);
    }
    t.commit();
  } catch (const Failure& failure) {
    if (failure.code() != Code::busy) throw;
    const std::lock_guard lock(overdue_mutex_);
    overdue_.push_back(lease);
  }
}

void Attachment::release_overdue() {
  std::unique_lock lock(overdue_mutex_);
  if (overdue_.empty() || ring::lock_owner(*segment) != 0) return;
  const std::vector<Lease> all = std::exchange(overdue_, {});
  lock.unlock();
  for (const Lease lease : all) release(lease);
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
    attachment->release({Attachment::Lease::Kind::pin, ticket});
    attachment.reset();
    bytes = {};
  });
}

}  // namespace tabq::client
