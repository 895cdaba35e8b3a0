/// Adding items.
///
/// A small item with no options is copied under the lock. Anything else is staged: its memory is allocated to
/// the client in several short transactions, filled with the lock free, and published by one commit.
#pragma once

#include <ctime>
#include <functional>
#include <span>

#include "store.hpp"

namespace tabq::queue {

inline u32 seconds_now() { return static_cast<u32>(std::time(nullptr)); }

/// Whether the next new page must first move old items from the FIFO into nodes. An item that nobody takes
/// would otherwise let the gaps behind it fill the FIFO.
inline bool is_mostly_gaps(const ring::Header& h) { return h.gaps > ring::fifo::count(h) + 4096; }

void check_item_size(std::size_t size);
/// Throws Code::full if adding this many items and bytes would exceed limits::tab_items or tab_bytes. The
/// settings max_items and max_bytes apply only to pushes, so that they keep no edit or undo from working.
void check_room(const Txn& t, u64 items, u64 bytes);
/// Makes sure that the FIFO has pages for the next `count` ids. Commits.
void prepare_ids(Txn& t, u64 count, u32 slot_bytes = ring::fifo::smallest_slot);

/// Uses up the ids below `until`, with no items. Commits.
void skip_ids(Txn& t, Id until);

/// The batch's bytes, if it is small enough to be copied under a lock.
std::optional<u64> small_batch_bytes(std::span<const std::string_view> batch);
/// Copies a small batch into the slots from `first` on, or into new blocks, and writes all of its entries but
/// their revisions. Returns false if that would leave room for fewer than `kept_room` undo records.
bool prepare_entries(ring::Guard& g, Id first, std::span<const std::string_view> batch, u32 added_s,
                     u64 kept_room);
/// Returns the first id, or 0, having changed nothing, if the batch is too big for one transaction.
Id push_small(Txn& t, std::span<const std::string_view> batch);

/// Adds an item that tabq itself makes, such as a repeat, as a node. Does not commit.
Found add_generated_item(Txn& t, std::string_view data, std::string_view tags);

/// A loan: a block that the client fills in place and then publishes, and the index of its pin.
struct Pinned {
  u32 index = 0;
  std::span<char> bytes;
};
Pinned borrow(Txn& t, std::size_t size);
Id publish_loan(Txn& t, u32 pin);

/// A staged batch. A client has at most one. Until it is published, unstage() or the client's end frees it.
class Stage {
 public:
  /// The returned reference need only be valid until the next call.
  using ItemAt = std::function<const NewItem&(std::size_t index)>;

  /// Checks the items, which must outlive this.
  explicit Stage(std::span<const NewItem> items);
  /// The same for items that are made on demand. Each is requested twice, with the lock free.
  Stage(std::size_t count, ItemAt item_at);

  /// Whether the tab has room for the items now. Throws Code::full if even an empty tab would not.
  [[nodiscard]] bool fits(const Txn& t) const;
  /// Allocates memory for some more of the items. Returns false when all have theirs.
  bool allocate(Txn& t);
  /// Copies the items in. Needs no lock.
  void fill(const ring::Segment& segment) const;
  /// Adds the items, and returns their ids. With `replacing`, it clears the tab in the same change.
  std::vector<Id> publish(Txn& t, bool replacing, std::optional<Revision> if_revision);

 private:
  /// What to allocate for one item.
  struct Sizes {
    u32 size;
    u32 tags_size : 31;
    u32 node : 1;
  };

  ItemAt item_at_;
  std::vector<Sizes> sizes_;
  std::string only_key_;  ///< The item's key, if the batch has only one item.
  bool any_front_ = false;
  u64 bytes_ = 0;
  Ref list_ = 0;
};

/// Allocates and fills an item's block, and allocates its node. Does not commit.
Staged stage_node(Txn& t, std::string_view data, std::string_view tags);
void unstage(Txn& t, u32 slot);

/// One step of BulkChange::add. Returns the item's id.
Id add_staged(Txn& t, const Staged& staged);

/// Frees all memory that can be freed without removing an item. This cancels open snapshots.
void make_room(Txn& t);

}  // namespace tabq::queue
