/// Taking items as from a plain queue: pop and peek. These ignore the pause and all other holds.
#pragma once

#include "produce.hpp"

namespace tabq::queue {

/// The result of taking an item. An item too big to copy under the lock is pinned (kept allocated) instead:
/// the caller must copy it with copy_item(), and then unpin it.
struct Taken {
  bool any = false;  ///< False if there was no item.
  bool pinned = false;
  u32 pin = 0;
  Record record;
};

/// Copies the item to `into`, or pins it if it is large and a pin is free. Does not commit.
Taken copy_or_pin(Txn& t, const Record& record, Item& into);

/// The item that a consumer would get. Commits.
std::optional<Found> first_due(Txn& t);

Taken pop(Txn& t, Item& into);
/// Pins the first ready item, whatever its size. For data in a slot, it pins the page.
Taken view(Txn& t, bool remove);

}  // namespace tabq::queue
