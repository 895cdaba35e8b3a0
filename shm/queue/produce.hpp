/// Adding items.
///
/// A small plain item is copied under the lock. Anything else is staged: its memory is allocated to the
/// client in short holds, filled with the lock free, and published by one commit.
#pragma once

#include <functional>
#include <span>

#include "store.hpp"

namespace tabq::queue {

void check_item_size(std::size_t size);
/// Code::full if so many more items and bytes would pass a limit of the tab.
void check_room(const Txn& t, u64 items, u64 bytes);
/// Makes sure that the next `count` ids have entries. Commits.
void prepare_ids(Txn& t, u64 count);

/// For data of at most locked_copy_bytes.
Id push_small(Txn& t, std::string_view data);
/// Returns 0, having changed nothing, if the batch is too big for one transaction.
Id push_small_batch(Txn& t, std::span<const std::string_view> batch);

/// Adds an item that the tab makes by itself, as a node. Does not commit.
Found add_own_item(Txn& t, std::string_view data, std::string_view tags);

struct Pinned {
  u32 index = 0;
  std::span<char> bytes;
};
Pinned borrow(Txn& t, std::size_t size);
Id publish_loan(Txn& t, u32 pin);

/// One client stages one batch at a time. Until it is published, unstage() or the client's end frees it.
class Stage {
 public:
  /// The result need only last until the next call.
  using ItemAt = std::function<const NewItem&(std::size_t index)>;

  /// Checks the items, which must outlive this.
  explicit Stage(std::span<const NewItem> items);
  /// The same of items that are made on demand. Each is asked for twice, with the lock free.
  Stage(std::size_t count, ItemAt item_at);

  /// Allocates for some more of the items. Returns false when all have their memory.
  bool allocate(Txn& t);
  /// Copies the items in. It needs no lock.
  void fill(const ring::Segment& segment) const;
  /// With `replacing`, it clears the tab in the same change.
  std::vector<Id> publish(Txn& t, bool replacing, std::optional<Revision> if_revision);

 private:
  /// What an item needs of the segment.
  struct Room {
    u32 size;
    u32 tags_size : 31;
    u32 node : 1;
  };

  ItemAt item_at_;
  std::vector<Room> rooms_;
  std::string only_key_;  ///< Of a batch of one item.
  bool any_front_ = false;
  u64 bytes_ = 0;
  Ref list_ = 0;
};

void unstage(Txn& t, u32 slot);

/// One step of BulkChange::add. Returns the item's id.
Id add_staged(Txn& t, const Staged& staged);

/// Gives back all memory that can be had without removing an item.
void make_room(Txn& t);

}  // namespace tabq::queue
