/// Attachment: a client's mapping of a tab's segment, and its slot (client entry) there. It lives as long as
/// its Handle or any View. When a tab is rebuilt in a new segment, the Handle gets a new Attachment.
#pragma once

#include "broker_client.hpp"
#include "forks.hpp"
#include "shm/ends/gate.hpp"
#include "shm/queue/consume.hpp"
#include "shm/queue/txn.hpp"

namespace tabq::client {

class Attachment : public std::enable_shared_from_this<Attachment>, public ProcessLocal {
 public:
  Attachment(const std::shared_ptr<const BrokerClient>& broker, const BrokerClient::Located& where,
             const OpenOptions& options);
  ~Attachment();

  /// Whether the segment is still the tab's, and the slot is this process's and not its parent's.
  [[nodiscard]] bool current() const {
    return h.state.load(std::memory_order_relaxed) == ring::SegmentState::live &&
           published_id_->load(std::memory_order_relaxed) == id_ && !inherited();
  }

  /// Records a change that this client has made under that lock alone.
  [[gnu::always_inline]] void note_change(const ring::EndLock& lock) {
    // Relaxed: nothing else is read on its word. Stored only if new, as threads at both ends may share this.
    const Revision revision = queue::revision_made_alone(lock.h);
    if (written.load(std::memory_order_relaxed) != revision)
      written.store(revision, std::memory_order_relaxed);
  }

  /// Whether this client has made a change that is not on disk yet.
  [[nodiscard]] bool unjournaled() const {
    const Revision last = written.load(std::memory_order_relaxed);
    return last != 0 && current() && h.synced.load() < last;
  }

  [[nodiscard]] Pin pin_of(const queue::Taken& taken);
  /// If queue::copy_or_pin() pinned the item, copies and unpins it. Call it with the lock free.
  void copy_if_pinned(const queue::Taken& taken, Item& into);

  /// A pin or a reader (ring/blocks.hpp), which the client must release.
  struct Lease {
    enum class Kind : std::uint8_t { pin, reader } kind;
    u32 ticket;
  };
  /// Releases the lease now or, if the lock times out, leaves it for release_overdue().
  void release(Lease lease);
  /// Retries the releases that timed out, unless the segment is locked.
  void release_overdue();

  const std::unique_ptr<ring::Segment> segment;
  ring::Header& h;
  const std::string lock_file_path;
  u32 slot = 0;
  /// If this process runs inside one of the tab's workers: see enclosing_item().
  std::optional<Id> worker_item;

  /// The revision of this client's last change, or 0 once a sync has covered it.
  std::atomic<Revision> written{0};
  std::atomic<bool> is_consumer{false};

  /// The Attachment that this one replaced, which other threads may still be using.
  std::shared_ptr<Attachment> previous;

 private:
  const u64 id_ = segment->id();
  const LivenessFd liveness_;
  /// The id of the tab's current segment, mapped from StateDir::lock_file().
  std::shared_ptr<const std::atomic<u64>> published_id_;
  ForkMutex overdue_mutex_;
  std::vector<Lease> overdue_;
};

}  // namespace tabq::client
