/// Keeping a block readable outside the lock after its item was removed or edited. There are two ways:
///
/// - A pin keeps one block for one client. If the item goes first, the last pin frees the block.
/// - A reader (a snapshot) keeps every block that existed when it began. None is freed until no reader is
///   left. If space runs out, all readers are cancelled, and each must discard what it read.
#pragma once

#include "pool.hpp"

namespace tabq::ring {

/// Pushes onto a stack of StackPages. Returns false if the pool has no space for another page.
bool stack_push(Guard& g, Ref& stack, u64 word);
void stack_drop_page(Guard& g, Ref& stack);
StackPage& stack_page(const Guard& g, Ref ref);

inline bool has_pins(const Header& h) {
  u64 any = 0;
  for (const u64 word : h.pinners) any |= word;
  return any != 0;
}

/// Whether an open reader may refer to the block.
inline bool has_reader(const Header& h, const Block& block) {
  return h.readers != 0 && block.published <= h.reader_revision;
}

/// Frees the block, now or when no pin or reader needs it any more. Never fails for lack of space. Data in
/// a slot is freed with its page.
void release_block(Guard& g, const Block& block);

/// Whether pin() would succeed. Allocates the slot's PinTable on first use.
bool can_pin(Guard& g, u32 slot);
/// Returns the pin's index, or throws Code::full. An `owning` pin frees its block when it is unpinned.
u32 pin(Guard& g, u32 slot, const Block& block, bool owning);
void unpin(Guard& g, u32 slot, u32 index);
/// Removes an owning pin, and hands its block to the caller.
Block take_pin(Guard& g, u32 slot, u32 index);

/// Opens a reader, and returns the ticket for end_reading().
u32 begin_reading(Guard& g, u32 slot);
/// Closes a reader. Returns false if it was cancelled, and so may have read freed memory. Commits.
bool end_reading(Guard& g, u32 slot, u32 ticket);
/// Cancels all readers, and frees the deferred blocks. Commits.
void cancel_readers(Guard& g);
/// Frees the deferred blocks if no reader is left. Commits.
void free_deferred(Guard& g);

/// Cleans up after a client that has left or died. Commits.
void release_pins_and_readers(Guard& g, u32 slot);

/// Decodes a word of Header::deferred.
inline Block deferred_block(u64 word) { return {static_cast<Ref>(word), static_cast<u32>(word >> 32), 0}; }

}  // namespace tabq::ring
