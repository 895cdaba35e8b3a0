#include "push_end.hpp"

namespace tabq::queue {
namespace fifo = ring::fifo;
namespace {

/// The producers look at the consumers' end, and sweep, at least once in this many bytes.
constexpr u64 bytes_per_sweep = 256 << 10;
/// An end's counts have 32 bits, and a fold sets them back to 0.
constexpr u32 most_unfolded = 1U << 30;

/// What has surely left the FIFO since the last fold.
struct Gone {
  Totals totals;
  Id until;  ///< No consumer reads an entry before this one again.
};

Gone gone_since_fold(const ring::Guard& g) {
  // Acquire: pairs with commit_take(). The consumers have finished reading these slots, and each claim among
  // them is in `ids`.
  const ring::Progress taken = g.h.consumers.progress.load(std::memory_order_acquire);
  const Id head = g.h.head + taken.items;
  Gone gone{{taken.items, taken.bytes}, head};
  const EndClaims& claims = root_of(g.h).end_claims;
  for (u32 index = 0; claims.reserve != 0 && index < EndClaims::most; ++index) {
    // Relaxed: the load above makes the claim visible, and the claim's reading of its slot came before that.
    const Id id = __atomic_load_n(&claims.ids[index], __ATOMIC_RELAXED);
    if (id < g.h.head || id >= head) continue;
    gone = {{gone.totals.items - 1, gone.totals.bytes - fifo::entry(g, id).size}, std::min(gone.until, id)};
  }
  return gone;
}

/// How many popped slots to leave unswept. A consumer's core keeps the lines that it has read for a while,
/// and where cores do not share a cache, taking each back costs more than the rest of a push. So a fast
/// stream goes round more memory than it needs.
u64 slots_left_to_cool(ring::Header& h, Id tail) {
  constexpr u64 fast_stream_items = 32768;
  constexpr u64 most_bytes = 16 << 20;
  const u32 slot_bytes = fifo::slot_bytes(fifo::page_of(h, tail - 1));
  const u64 since_capture = tail - root_of(h).captured_tail;
  if (since_capture < fast_stream_items || slot_bytes == 0 || h.blocks_until > h.swept) return 0;
  return std::min(since_capture - fast_stream_items, most_bytes / slot_bytes);
}

/// Sweeps, adds the pages for `wanted`, and sets End::allowed to cover it. Returns false to decline. Commits.
bool renew_allowance(ring::Guard& g, Totals wanted) {
  ring::Header& h = g.h;
  const Root& q = root_of(h);
  const ring::Progress pushed = h.producers.progress.load(std::memory_order_relaxed);
  if (!may_change_alone(h) || is_mostly_gaps(h) || std::max(pushed.items, pushed.bytes) > most_unfolded) {
    return false;
  }
  const Gone gone = gone_since_fold(g);
  const u64 items = fifo::count(h) + q.nodes + pushed.items - gone.totals.items;
  const u64 bytes = h.bytes + pushed.bytes - gone.totals.bytes;
  if (items + wanted.items > max_items(q) || bytes + wanted.bytes > max_bytes(q)) return false;

  const Id tail = h.tail + pushed.items;
  const Id last = tail + wanted.items - 1;
  const u32 slot_size = fifo::page_of(h, last) == 0 ? fifo::slot_bytes_after(g, tail) : fifo::smallest_slot;
  const Id cooled = gone.until - std::min(gone.until, slots_left_to_cool(h, tail));
  // A clear() may have left a million entries to sweep.
  fifo::sweep_until(g, std::min(cooled, h.swept + 4 * ring::fifo_page_entries));
  if (last - h.swept >= fifo::capacity) return false;
  for (const Id id : {tail, last}) fifo::add_page(g, id, slot_size);

  const u64 to_page_end = (last / ring::fifo_page_entries + 1) * ring::fifo_page_entries - tail;
  ring::next_store();
  h.producers.allowed = pushed.plus(std::min(to_page_end, max_items(q) - items),
                                    std::min(std::max(bytes_per_sweep, wanted.bytes), max_bytes(q) - bytes));
  return true;
}

Id push_alone(ring::EndLock& lock, std::span<const std::string_view> batch, u64 bytes, u32 added_s) {
  ring::Guard g(lock);
  ring::Header& h = g.h;
  if (!h.producers.allows(batch.size(), bytes) && !renew_allowance(g, {batch.size(), bytes})) return 0;
  const ring::Progress pushed = h.producers.progress.load(std::memory_order_relaxed);
  const Id first = h.tail + pushed.items;
  if (!prepare_entries(g, first, batch, added_s, 0)) return 0;
  lock.count_change();
  // The first stamp commits them all, and their blocks: see ring/recovery.cpp.
  for (Id id = first + batch.size(); id-- > first;) fifo::stamp(fifo::entry(g, id), fifo::stamp_of(h, id));
  g.commit();
  ring::next_store();
  h.producers.progress.store(pushed.plus(batch.size(), bytes), std::memory_order_relaxed);
  return first;
}

}  // namespace

Id push_batch_at_end(ring::EndLock& lock, std::span<const std::string_view> batch, u32 added_s) {
  const auto bytes = small_batch_bytes(batch);
  try {
    return bytes && may_read_alone(lock) ? push_alone(lock, batch, *bytes, added_s) : 0;
  } catch (const Failure& failure) {
    // Making room takes both locks.
    if (failure.code() != Code::no_space) throw;
    return 0;
  }
}

}  // namespace tabq::queue
