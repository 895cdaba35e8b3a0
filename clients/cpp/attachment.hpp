/// A client's slot in one segment. It lasts while its handle or any of its views does.
#pragma once

#include "forks.hpp"
#include "link.hpp"
#include "queue/txn.hpp"

namespace tabq::client {

class Attachment : public std::enable_shared_from_this<Attachment> {
 public:
  Attachment(const std::shared_ptr<const Link>& link, const Link::Located& where, Millis lock_timeout);
  ~Attachment();

  [[nodiscard]] bool inherited() const {
    return generation_ != fork_generation.load(std::memory_order_relaxed);
  }

  /// Whether this is still the tab's segment, and this process's slot.
  [[nodiscard]] bool current() const {
    return h.fate.load(std::memory_order_relaxed) == ring::Fate::live &&
           beacon_->load(std::memory_order_relaxed) == id_ && !inherited();
  }

  [[nodiscard, gnu::always_inline]] bool lock_if_free() const {
    ring::prefetch_for_write(&h.revision);
    return ring::quick_lock(h.mutex);
  }

  const std::unique_ptr<ring::Segment> segment;
  ring::Header& h;
  const std::string beacon_path;
  ring::u32 slot = 0;

  /// The revision of this client's last change, if it may not be on disk.
  std::atomic<Revision> written{0};
  /// The work bell's value when the queue was last seen with nothing to take and nothing to come by itself.
  std::atomic<ring::u64> empty_at{unknown};
  static constexpr ring::u64 unknown = ~ring::u64{0};

  /// The one before it, which other threads of the handle may still be using.
  std::shared_ptr<Attachment> previous;

 private:
  struct Unmap {
    void operator()(const std::atomic<ring::u64>* word) const;
  };

  const std::uint32_t generation_ = fork_generation.load();
  const ring::u64 id_ = segment->id();
  const LivenessFd liveness_;
  std::unique_ptr<const std::atomic<ring::u64>, Unmap> beacon_;
};

}  // namespace tabq::client
