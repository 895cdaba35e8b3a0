/// Undo: copies of the items that remove(), clear() and replace() took most recently.
///
/// The copies are in one block, newest removal first. broker/journal/README.md gives the bytes.
#pragma once

#include <span>

#include "store.hpp"

namespace tabq::queue {

struct Removal {
  Revision revision = 0;  ///< The tab's revision at the removal, which identifies it.
  u32 items = 0;
};

/// These save the given items, or all queued and parked ones. Call them after Txn::next_revision() and before
/// erasing the items. If the removal exceeds limits::undo_bytes or the free space, it is not saved and the
/// earlier ones are discarded. They do not commit, and they free a block: see ring/guard.hpp's rule.
void save_for_undo(Txn& t, std::span<const Id> ids);
void save_pending_for_undo(Txn& t);

std::optional<Removal> last_removal(const Txn& t);

/// Restores the newest removal that was made at `revision` and contains `item`; 0 matches any. Returns how
/// many items came back. This uses Client::stage, so the client must have no Stage under way.
std::size_t undo(Txn& t, Revision revision = 0, Id item = 0);

}  // namespace tabq::queue
