/// The bytes of a segment. Any change here, or in queue/layout.hpp, needs a new layout_version.
///
///     0         Header: identity, lock, cursors, slots, undo logs, FIFO directory, page bitmaps
///     …         the queue's Root
///     160 KiB   the pool: 4 KiB pages, as slabs of small blocks or as runs
///     2 GiB     the end of the mapping; the file reaches only as far as the pool has grown
///
/// Fields that different sides write are on different cache lines. Only std::atomic fields may be read
/// without the lock.
#pragma once

#include <pthread.h>

#include <array>
#include <atomic>
#include <cstddef>

#include "shm/types/bytes.hpp"
#include "tabq/types.hpp"

namespace tabq::ring {

/// A byte offset into the segment. 0 is none.
using Ref = u32;

inline constexpr u64 segment_magic = 0x0a474e4952514254;  // "TBQRING\n"
inline constexpr u32 layout_version = 3;

inline constexpr u32 line_bytes = 64;
inline constexpr u32 page_bytes = 4096;
inline constexpr u32 slab_bytes = 32768;  ///< Also the unit in which memory is taken and given back.
inline constexpr u32 growth_bytes = 8 * slab_bytes;  ///< A tab past 1 MiB grows by this much at a time.
inline constexpr u64 segment_bytes = u64{2} << 30;
inline constexpr u32 pool_start = 5 * slab_bytes;
inline constexpr u32 size_classes = 24;

inline constexpr u32 broker_slot = 0;
inline constexpr u32 slot_count = limits::clients + 1;

/// A pool block and what freeing it takes.
struct Block {
  Ref ref = 0;
  u32 size = 0;
  Revision published = 0;  ///< Readers that began before this revision cannot know the block.
};
inline constexpr Revision unpublished = ~u64{0};

/// A futex that costs no system call while nobody sleeps on it. See bell.hpp.
struct Futex {
  std::atomic<u32> value;
  std::atomic<u32> wanted;  ///< One past the newest value that anyone has slept on.
  std::atomic<u32> woken;   ///< What `wanted` was at the last finished wake-up.
};

/// An item in the FIFO, whose id is its index. Only `gone` changes once the tail has passed it.
///
///     0       4      8           12        16         24     32
///     | block | size | tags_size | added_s | revision | gone |
struct Entry {
  Ref block;
  u32 size;
  u32 tags_size;  ///< Attributes follow the data in the block.
  u32 added_s;
  Revision revision;
  Revision removed_at;  ///< The revision at which it left the FIFO out of turn, or 0.

  [[nodiscard]] Block body() const { return {block, size + tags_size, revision}; }
};
inline constexpr u32 fifo_page_entries = 512;
inline constexpr u32 fifo_pages = 8192;

///     0      4      8       12 … 64    128
///     | next | prev | class |  … | free bits | blocks …
struct Slab {
  Ref next;  ///< In the list of its class's slabs that have room.
  Ref prev;
  u32 size_class;
  alignas(line_bytes) std::array<u64, 8> free;
};

/// A stack of words in pool pages.
struct StackPage {
  Ref next;
  u32 count;
  std::array<u64, 511> words;
};

struct PinTable {
  u64 used;
  u64 owning;  ///< Pins that alone keep their block: loans, and views of items that have gone.
  std::array<Block, limits::views> pins;
};

struct Slot {
  std::int32_t
      pid;  ///< 0 when free. For messages only: liveness is the lock on the file's byte of this index.
  Ref pins;
  u32 readers;  ///< Open snapshots, if `reader_epoch` is the header's.
  u32 reader_epoch;
};

struct UndoRecord {
  u64 where;  ///< The size in the high half and the offset in the low, so that one store writes both.
  u64 old;
};

/// The old values of what the open transaction wrote. Storing 0 in `count` commits.
struct alignas(line_bytes) UndoLog {
  u64 count;
  u64 unused;
  std::array<UndoRecord, 511> records;
};

/// What must match before a process may touch the mutex. `magic` and `version` never move.
struct Identity {
  u64 magic;
  u32 version;
  u32 mutex_bytes;
  std::array<char, 16> libc;
  std::array<char, 40> boot_id;
  u64 pid_namespace;
  u64 id;  ///< Random. The journal and the beacon name the segment by it.
  std::array<char, 4 * limits::name_chars + 1> name;
};

enum class SegmentState : u32 { live = 0x4556494c, retired = 1, dropped, damaged };

struct Header {
  Identity identity;

  // Written by every operation. The two lines are fetched as a pair.
  alignas(2 * line_bytes) pthread_mutex_t mutex;
  Futex change;  ///< Rung by anything that a view would show.
  alignas(line_bytes) Revision revision;
  Id head;   ///< The FIFO holds [head, tail). The head is never a gap.
  Id tail;   ///< The next id.
  Id swept;  ///< [swept, head) was popped, and its blocks are not yet freed.
  u64 gaps;  ///< Entries in the FIFO that are gone.
  u64 bytes;

  // Polled by consumers.
  alignas(2 * line_bytes) Futex work;  ///< Rung when an item may have become available.
  std::atomic<Ref> hint_block;         ///< What a woken consumer should prefetch.
  std::atomic<u32> hint_size;
  std::atomic<Ref> hint_entry;

  // Read by every operation, and seldom written.
  alignas(2 * line_bytes) std::atomic<SegmentState> state;
  std::atomic<u32> dirty;  ///< Changed since the last capture.
  u32 readers;             ///< While there are any, freed blocks that they may know go to `limbo`.
  u32 reader_epoch;        ///< Raised to cancel all readers.
  Revision reader_revision;
  Ref deferred;
  u64 deferred_bytes;

  alignas(line_bytes) std::array<u64, (slot_count + 63) / 64> pinners;  ///< Slots that hold a pin.

  // Between the journal and those who sync.
  alignas(2 * line_bytes) std::atomic<Revision> synced;
  std::atomic<u32> sync_wanted;  ///< How many have asked since the last capture.
  std::atomic<u32> sync_failures;
  std::atomic<std::int32_t> disk_errno;
  Futex sync_done;

  // The allocator.
  alignas(2 * line_bytes) std::array<Ref, size_classes> slabs;
  u32 first_run_word;   ///< No page is free below this word of `used_pages`.
  u32 first_slab_word;  ///< No room for a slab below this one.

  alignas(line_bytes) std::array<Slot, slot_count> slots;
  std::array<UndoLog, 2> undo;  ///< Producers have their own, so that it stays in their core's cache.
  std::array<Ref, fifo_pages> fifo;
  std::array<u64, segment_bytes / page_bytes / 64> used_pages;
  std::array<u64, segment_bytes / slab_bytes / 64> backed;  ///< Set only where the file surely has memory.
};

inline constexpr u32 root_offset = sizeof(Header);

static_assert(sizeof(Entry) == 32 && sizeof(Slab) == 128 && sizeof(StackPage) == page_bytes);
static_assert(offsetof(Header, revision) - offsetof(Header, mutex) == line_bytes);
static_assert(std::atomic<u64>::is_always_lock_free);

}  // namespace tabq::ring
