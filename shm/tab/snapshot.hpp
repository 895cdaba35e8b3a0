/// A consistent view of a tab at one revision, which is read with the lock free.
///
/// The constructor copies, under the lock, the offsets of the FIFO's pages and the records of nodes and
/// turns, but no data. It opens a reader (ring/blocks.hpp), which the caller must close(). A snapshot that
/// the broker takes for the journal is called a capture.
#pragma once

#include <functional>
#include <vector>

#include "shm/queue/acks.hpp"
#include "shm/queue/history.hpp"

namespace tabq::queue {

/// What is journaled of a tab, besides its items and turns.
struct TabState {
  Revision revision = 0;
  Id next_id = 1;
  Id fifo_head = 1;  ///< Every item with a lower id has left the FIFO.
  i64 front = 0;
  Id current = 0;
  i64 started_ms = 0;
  i64 ended_ms = 0;
  u64 first_turn = 0;
  u64 next_turn = 0;
  bool paused = false;
  std::string_view detail;
  std::string_view notice;
  std::string_view attributes;
  Counts counts;
  std::string_view removals;  ///< Empty if the saved removals are not to be journaled.
};

class Snapshot {
 public:
  enum class Of : u8 {
    items,
    history,
    everything,
    changes,  ///< What has changed since mark_captured().
  };

  Snapshot(Txn& t, Of of);
  /// Closes the reader. Returns still_valid().
  [[nodiscard]] bool close(Txn& t) const { return ring::end_reading(t, t.slot, ticket_); }
  /// False if the reader was cancelled, so that what was read must be discarded. Needs no lock.
  [[nodiscard]] bool still_valid() const {
    // A read-modify-write, so that no earlier read of the snapshot can be reordered after it.
    return __atomic_fetch_add(&segment_->header().reader_epoch, 0, __ATOMIC_SEQ_CST) == ticket_;
  }
  [[nodiscard]] const ring::Segment& segment() const { return *segment_; }
  [[nodiscard]] u32 ticket() const { return ticket_; }

  /// Calls `visit(record)` for the FIFO's items in order, until it returns false.
  template <class Visit>
  void each_in_fifo(Visit visit) const {
    for (Id id = first_id_; id < state.next_id; ++id) {
      const ring::FifoPage page = pages_[id / ring::fifo_page_entries - first_id_ / ring::fifo_page_entries];
      const ring::Entry& entry = ring::fifo::entry_in(*segment_, page, id);
      const Revision removed_at = __atomic_load_n(&entry.removed_at, __ATOMIC_RELAXED);
      if (removed_at != 0 && removed_at <= state.revision) continue;
      if (!visit(record_of(id, entry))) return;
    }
  }

  /// Calls `visit(record)` for all the items in queue order, until it returns false.
  void each_item(const std::function<bool(const Record&)>& visit);
  [[nodiscard]] std::vector<Item> items(Page page);

  TabState state;
  Revision since = 0;  ///< For Of::changes, the last capture's revision. Older blocks are in the journal.
  bool removals_changed = false;  ///< Since `since`.
  std::vector<Record> nodes;
  std::vector<Id> removed;  ///< For Of::changes, a copy of Root::removed.
  std::vector<StoredTurn> turns;
  AckChanges acks;  ///< For Of::everything and Of::changes.
  u64 first_ack_range = 0;

 private:
  const ring::Segment* segment_;
  Id first_id_ = 0;
  std::vector<ring::FifoPage> pages_;
  u32 ticket_ = 0;
};

/// Records that the journal has captured the tab as it is now, which resets Of::changes.
void mark_captured(Txn& t);

}  // namespace tabq::queue
