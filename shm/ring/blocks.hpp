/// Who keeps a block alive after its item has let go of it.
///
/// - A pin keeps one block for one client. The last pin on an abandoned block owns it.
/// - A reader keeps every block that existed when it began, so that it can copy outside the lock. Blocks
///   wait in limbo until no reader is left. When room is short, all readers are cancelled.
#pragma once

#include "pool.hpp"

namespace tabq::ring {

/// Returns false when there is no room.
bool stack_push(Guard& g, Ref& stack, u64 word);
/// Frees the top page, which the caller has read.
void stack_drop_page(Guard& g, Ref& stack);
StackPage& stack_page(const Guard& g, Ref ref);

inline bool has_pins(const Header& h) {
  u64 any = 0;
  for (const u64 word : h.pinners) any |= word;
  return any != 0;
}

inline bool has_reader(const Header& h, const Block& block) {
  return h.readers != 0 && block.published <= h.reader_revision;
}

/// Frees the block, or leaves that to the pin or reader that needs it. Never fails for lack of room.
void release_block(Guard& g, const Block& block);

/// Whether pin() would succeed.
bool can_pin(Guard& g, u32 slot);
/// Returns the pin's index. Code::full at limits::views.
u32 pin(Guard& g, u32 slot, const Block& block, bool owning);
void unpin(Guard& g, u32 slot, u32 index);
/// Removes an owning pin, and hands its block to the caller.
Block take_pin(Guard& g, u32 slot, u32 index);

/// Returns the ticket for end_reading().
u32 begin_reading(Guard& g, u32 slot);
/// Returns false if the reader was cancelled, and what it read is worthless. Commits.
bool end_reading(Guard& g, u32 slot, u32 ticket);
/// Frees limbo. Commits.
void cancel_readers(Guard& g);
/// Frees limbo if no reader is left. Commits.
void free_deferred(Guard& g);

/// Drops all the slot's pins and readers. Commits.
void release_pins_and_readers(Guard& g, u32 slot);

inline Block deferred_block(u64 word) { return {static_cast<Ref>(word), static_cast<u32>(word >> 32), 0}; }

}  // namespace tabq::ring
