/// The items that remove(), clear() and replace() took last, kept so that undo() can bring them back.
///
/// They are copied into one block, newest removal first. The journal holds the same bytes (docs/journal.md).
#pragma once

#include <span>

#include "store.hpp"

namespace tabq::queue {

struct Removal {
  Revision revision = 0;  ///< The tab's, when it was made. No other removal has it.
  u32 items = 0;
};

/// These two come after Txn::bump(), and before the items are erased. A removal that is past
/// limits::undo_bytes, or finds no room, is not kept, and nor are the earlier ones. They free a block, and
/// do not commit.
void save_for_undo(Txn& t, std::span<const Id> ids);
void save_pending_for_undo(Txn& t);

std::optional<Removal> last_removal(const Txn& t);

/// Brings back the newest removal that was made at `revision` and holds `item`; 0 matches any. Returns how
/// many items came back. It uses the client's stage, so the client must have no Stage under way.
std::size_t undo(Txn& t, Revision revision = 0, Id item = 0);

}  // namespace tabq::queue
