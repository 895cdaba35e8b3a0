/// A client's slot in one segment. It lasts while its handle or any of its views does.
#pragma once

#include "broker_client.hpp"
#include "forks.hpp"
#include "shm/queue/consume.hpp"
#include "shm/queue/txn.hpp"

namespace tabq::client {

class Attachment : public std::enable_shared_from_this<Attachment> {
 public:
  Attachment(const std::shared_ptr<const BrokerClient>& broker, const BrokerClient::Located& where,
             Millis lock_timeout);
  ~Attachment();

  [[nodiscard]] bool inherited() const {
    return generation_ != fork_generation.load(std::memory_order_relaxed);
  }

  /// Whether this is still the tab's segment, and this process's slot.
  [[nodiscard]] bool current() const {
    return h.state.load(std::memory_order_relaxed) == ring::SegmentState::live &&
           published_id_->load(std::memory_order_relaxed) == id_ && !inherited();
  }

  [[nodiscard, gnu::always_inline]] bool lock_if_free() const {
    ring::prefetch_for_write(&h.revision);
    return ring::quick_lock(h.mutex);
  }

  /// Whether a change of this client's is on no disk yet.
  [[nodiscard]] bool unjournaled() const {
    const Revision last = written.load(std::memory_order_relaxed);
    return last != 0 && current() && h.synced.load() < last;
  }

  [[nodiscard]] Pin pin_of(const queue::Taken& taken);
  /// Finishes queue::copy_or_pin(), with the lock free.
  void copy_if_pinned(const queue::Taken& taken, Item& into);

  /// Something in the segment that the client holds for a time.
  struct Lease {
    enum class Kind : std::uint8_t { pin, reader } kind;
    u32 ticket;
  };
  /// Gives it back now, or else leaves it to release_overdue(), if the tab is busy.
  void release(Lease lease);
  /// Does not wait for a lock that is held.
  void release_overdue();

  const std::unique_ptr<ring::Segment> segment;
  ring::Header& h;
  const std::string lock_file_path;
  u32 slot = 0;

  /// The revision of this client's last change, if it may not be on disk.
  std::atomic<Revision> written{0};
  /// The work bell's value when the queue was last seen with nothing to take and nothing to come by itself.
  std::atomic<u64> empty_at{unknown};
  static constexpr u64 unknown = ~u64{0};

  /// The one before it, which other threads of the handle may still be using.
  std::shared_ptr<Attachment> previous;

 private:
  struct Unmap {
    void operator()(const std::atomic<u64>* word) const;
  };

  const std::uint32_t generation_ = fork_generation.load();
  const u64 id_ = segment->id();
  const LivenessFd liveness_;
  std::unique_ptr<const std::atomic<u64>, Unmap> published_id_;
  ForkMutex overdue_mutex_;
  std::vector<Lease> overdue_;
};

}  // namespace tabq::client
