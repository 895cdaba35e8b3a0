/// The layout of a segment, or ring: the shared-memory file that contains one tab. Any change here, or in
/// queue/layout.hpp, needs a new layout_version.
///
///     0         Header: identity, cursors, the two ends, client slots, undo log, FIFO page table, page
///     bitmaps …         the queue's Root 160 KiB   the pool: 4 KiB pages, used as slabs of small blocks or
///     as runs for large ones 2 GiB     the end of the mapping; the file reaches only as far as the pool has
///     grown
///
/// Fields that different processes write are on different cache lines. Unlocked reads must be atomic.
#pragma once

#include <pthread.h>

#include <array>
#include <atomic>
#include <cstddef>

#include "shm/types/bytes.hpp"
#include "tabq/types.hpp"

namespace tabq::ring {

/// A byte offset into the segment. 0 is null.
using Ref = u32;

inline constexpr u64 segment_magic = 0x0a474e4952514254;  // "TBQRING\n"
inline constexpr u32 layout_version = 7;

inline constexpr u32 line_bytes = 64;
inline constexpr u32 page_bytes = 4096;
inline constexpr u32 slab_bytes = 32768;  ///< Also the unit in which the file gains and releases memory.
inline constexpr u32 growth_bytes = 8 * slab_bytes;  ///< A tab past 1 MiB grows by this much at a time.
inline constexpr u64 segment_bytes = u64{2} << 30;
inline constexpr u32 pool_start = 5 * slab_bytes;
inline constexpr u32 size_classes = 24;

inline constexpr u32 broker_slot = 0;
inline constexpr u32 slot_count = limits::clients + 1;

/// Whether data lies in its slot of the FIFO, after the Entry. A block of the pool starts at a cache line.
inline bool is_in_slot(Ref data) { return data % line_bytes != 0; }

struct Block {
  Ref ref = 0;
  u32 size = 0;
  Revision published = 0;  ///< The revision that made it visible. No older snapshot refers to it.
};
inline constexpr Revision unpublished = ~u64{0};

/// A change counter to sleep on. Waking costs no system call while nobody sleeps: see futex.hpp.
struct Futex {
  std::atomic<u32> value;
  std::atomic<u32> wanted;  ///< One more than the newest `value` that anyone has slept on.
  std::atomic<u32> woken;   ///< Equals `wanted` once all sleepers have been woken.
};

/// The start of an item's slot in the FIFO (fifo.hpp). Once it is queued, only `removed_at` changes.
///
///     0       4      8           12        16         24           32
///     | block | size | tags_size | added_s | revision | removed_at |
struct Entry {
  Ref block;
  u32 size;
  u32 tags_size;  ///< Attributes follow the data in the block.
  u32 added_s;
  Revision revision;
  Revision removed_at;  ///< The revision at which it became a gap, or 0. A pop at the end leaves it 0.

  [[nodiscard]] Block body() const { return {block, size + tags_size, revision}; }
};
inline constexpr u32 fifo_page_entries = 512;
inline constexpr u32 fifo_pages = 8192;

/// The offset of a page of the FIFO plus the size of its slots, which is below page_bytes. 0 is null.
using FifoPage = u32;

/// What an end has done since the last fold (queue/fold.cpp). It is one word, so that one store changes it.
struct alignas(8) Progress {
  u32 items = 0;
  u32 bytes = 0;

  [[nodiscard]] Progress plus(u64 more_items, u64 more_bytes) const {
    return {static_cast<u32>(items + more_items), static_cast<u32>(bytes + more_bytes)};
  }
};

/// The producers' or the consumers' end of the FIFO. Only the holder of its mutex writes it.
struct alignas(2 * line_bytes) End {
  pthread_mutex_t mutex;
  std::atomic<Progress> progress;
  std::atomic<u32> changes;  ///< Counts the calls that changed the tab with only this lock: see count_of().
  u32 interrupted;           ///< A thread died with the lock, and no Txn has finished its work yet.
  Progress allowed;  ///< How far the end may go before it looks at anything else. A Guard sets it to 0.

  [[nodiscard]] bool allows(u64 items, u64 bytes) const {
    // Relaxed: the caller has the lock.
    const Progress done = progress.load(std::memory_order_relaxed);
    return done.items + items <= allowed.items && done.bytes + bytes <= allowed.bytes;
  }
};

/// What saves the consumers time. None of it needs recovery.
struct Cursor {
  /// Up to End::allowed, the slot of the Nth item after Header::head is at `origin + N * slot_bytes`.
  Ref origin;
  u32 slot_bytes;
  Id emptied_at;  ///< Where they last found the FIFO empty.
};

/// The head of a slab, whose blocks are all of one size class.
///
///     0      4      8       12 … 64    128
///     | next | prev | class |  … | free bits | blocks …
struct Slab {
  Ref next;  ///< In the list of this size class's slabs that have a free block.
  Ref prev;
  u32 size_class;
  alignas(line_bytes) std::array<u64, 8> free;
};

/// One page of a linked stack of 64-bit words.
struct StackPage {
  Ref next;
  u32 count;
  std::array<u64, 511> words;
};

/// One client's pins (blocks.hpp). The two masks have a bit for each.
struct PinTable {
  u64 used;
  u64 owning;  ///< Pins that must free their block: loans, and views of removed items.
  std::array<Block, limits::views> pins;
};

/// One client's entry. A live client locks the file's byte at the slot's index (tab/clients.hpp).
struct Slot {
  std::int32_t pid;  ///< 0 if the slot is free. The number itself is used only in messages.
  Ref pins;          ///< A PinTable, or 0.
  u32 readers;       ///< Open snapshots. Valid only while `reader_epoch` equals the header's.
  u32 reader_epoch;
};

struct UndoRecord {
  u64 where;  ///< The size in the high half and the offset in the low, so that one store writes both.
  u64 old;
};

/// The old values of all that the open transaction has written. Storing 0 in `count` commits it.
struct alignas(line_bytes) UndoLog {
  u64 count;
  u64 of_producers;  ///< The transaction has only the producers' lock.
  std::array<UndoRecord, 511> records;
};

/// What must match before a process may touch the mutexes. `magic` and `version` never move.
struct Identity {
  u64 magic;
  u32 version;
  u32 mutex_bytes;
  std::array<char, 16> libc;
  std::array<char, 40> boot_id;
  u64 pid_namespace;
  u64 id;  ///< Random. The journal and the tab's lock file identify the segment by it.
  std::array<char, 4 * limits::name_chars + 1> name;
};

/// In any state but `live`, clients must ask the broker for the tab again. A `retired` segment is being
/// replaced by another, and a `dropped` one belonged to a tab that was deleted.
enum class SegmentState : u32 { live = 0x4556494c, retired = 1, dropped, damaged };

struct Header {
  Identity identity;

  // Written under both locks, and read by each end. The ends' progress comes on top of these cursors.
  alignas(2 * line_bytes) std::atomic<SegmentState> state;
  std::atomic<u32> dirty;  ///< Changed since the journal's last capture (tab/snapshot.hpp).
  alignas(line_bytes) Revision revision;
  Id head;    ///< The FIFO contains the ids [head, tail). The head is never a gap.
  Id tail;    ///< The next id to give out.
  u64 gaps;   ///< Entries in [head, tail) with `removed_at` set.
  u64 bytes;  ///< The data and attributes of all the tab's items.

  // An end writes these only to wake a sleeper.
  alignas(2 * line_bytes) Futex change;  ///< For any change that a front end would show.
  Futex work;                            ///< For any change that may have made an item available.

  // The producers' lock is enough to write these, the allocator's fields, `undo` and `fifo`.
  alignas(2 * line_bytes) Id swept;  ///< What was popped from here on is not yet freed.
  Id blocks_until;                   ///< No entry from here on has a block of the pool.
  u32 readers;                       ///< Open snapshots of all clients: see blocks.hpp.
  u32 reader_epoch;                  ///< Incremented to cancel all readers.
  Revision reader_revision;          ///< When the newest reader began.
  Ref deferred;                      ///< A stack of the blocks to free once no reader is left.
  FifoPage spare_page;               ///< The last page that was swept, kept to be the next one, or 0.
  u64 deferred_bytes;

  alignas(line_bytes) std::array<u64, (slot_count + 63) / 64> pinners;  ///< A bit for each slot with pins.

  // Between the broker's journal thread and the clients that call sync().
  alignas(2 * line_bytes) std::atomic<Revision> synced;  ///< The newest revision that is on disk.
  std::atomic<u32> sync_wanted;                          ///< Calls of sync() since the last capture.
  std::atomic<u32> sync_failures;
  std::atomic<std::int32_t> disk_errno;  ///< 0, or why the journal is not written: see journal_fault.hpp.
  Futex sync_done;

  // The CPU fetches cache lines in pairs, so each end has a pair to itself.
  End producers;
  End consumers;
  Cursor cursor;  ///< Written under the consumers' lock.

  // The allocator.
  alignas(2 * line_bytes) std::array<Ref, size_classes> slabs;
  u32 first_run_word;   ///< No page is free below this word of `used_pages`.
  u32 first_slab_word;  ///< No room for a slab below this one.

  alignas(line_bytes) std::array<Slot, slot_count> slots;
  UndoLog undo;
  std::array<FifoPage, fifo_pages> fifo;
  std::array<u64, segment_bytes / page_bytes / 64> used_pages;
  std::array<u64, segment_bytes / slab_bytes / 64> backed;  ///< Slabs for which the file surely has memory.
};

template <class Words>
bool test_bit(const Words& bitmap, u64 index) {
  return (bitmap[index / 64] >> (index % 64) & 1) != 0;
}

inline constexpr u32 root_offset = sizeof(Header);

static_assert(sizeof(Entry) == 32 && sizeof(Slab) == 128 && sizeof(StackPage) == page_bytes);
static_assert(std::atomic<u64>::is_always_lock_free && std::atomic<Progress>::is_always_lock_free);

}  // namespace tabq::ring
