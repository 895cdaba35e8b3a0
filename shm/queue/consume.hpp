/// Taking items without the turn rule: pop, peek and claim.
#pragma once

#include "produce.hpp"

namespace tabq::queue {

/// An item that was handed out. One too big to copy under the lock comes pinned: the caller copies it with
/// copy_item(), and then unpins it.
struct Taken {
  bool any = false;
  bool pinned = false;
  u32 pin = 0;
  Record record;
};

/// Copies the item, or pins it. It does not commit.
Taken copy_or_pin(Txn& t, const Record& record, Item& into);

Taken pop(Txn& t, Item& into);
Taken claim(Txn& t, Item& into);
/// Pins the first item.
Taken view(Txn& t, bool remove);

bool ack(Txn& t, Id id);
void release_claim(Txn& t, const Found& item);
/// Queues again all that a slot has claimed.
void release_claims(Txn& t, u32 slot);

}  // namespace tabq::queue
