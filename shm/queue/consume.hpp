/// Taking items as from a plain queue: pop, peek and claim. These ignore the pause and all other holds.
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

Taken pop(Txn& t, Item& into);
Taken claim(Txn& t, Item& into);
/// Pins the first ready item, whatever its size.
Taken view(Txn& t, bool remove);

bool ack(Txn& t, Id id);
void release_claim(Txn& t, const Found& item);
void release_claims(Txn& t, u32 slot);

}  // namespace tabq::queue
