#include "fifo.hpp"

#include "base/text/fail.hpp"

namespace tabq::ring::fifo {
namespace {

void check_cursors(const Guard& g) {
  const Header& h = g.h;
  if (h.swept > h.head || h.head > h.tail || h.tail - h.swept > capacity + fifo_page_entries) {
    g.segment.damaged("cursors out of order");
  }
}

void drop_page(Guard& g, Id id, Revision published) {
  Ref& page = page_of(g.h, id);
  release_block(g, {page, page_size, published});
  g.set(page, 0);
}

void skip_gaps(Guard& g) {
  check_cursors(g);
  Id head = g.h.head;
  while (head < g.h.tail && entry(g, head).removed_at != 0) ++head;
  if (head == g.h.head) return;
  g.set(g.h.gaps, g.h.gaps - (head - g.h.head));
  g.set(g.h.head, head);
}

}  // namespace

void add_page(Guard& g, Id id) {
  if (id - g.h.swept >= capacity) sweep(g, capacity);
  if (id - g.h.swept >= capacity) fail(Code::full, "tab \"{}\" has no room for more ids", g.segment.name());
  if (page_of(g.h, id) != 0) return;
  const Ref page = pool::allocate(g, page_size);
  // sweep() reads the first entry's revision, and `id` may be past that entry.
  g.at<Entry>(page).revision = 0;
  g.set(page_of(g.h, id), page);
  g.commit();
}

void remove(Guard& g, Id id) {
  g.set_atomic(entry(g, id).removed_at, g.h.revision);
  g.set(g.h.gaps, g.h.gaps + 1);
  if (id == g.h.head) skip_gaps(g);
}

void append_gap(Guard& g) {
  const Id id = g.h.tail;
  next_store();
  entry(g, id) = {.revision = g.h.revision};
  g.set(g.h.tail, id + 1);
  remove(g, id);
}

void sweep(Guard& g, u64 most) {
  check_cursors(g);
  const Id end = std::min(g.h.head, g.h.swept + most);
  const bool pinned = has_pins(g.h);
  while (g.h.swept < end) {
    Id id = g.h.swept;
    const Id page_end = (id / fifo_page_entries + 1) * fifo_page_entries;
    const Entry* entries = reinterpret_cast<Entry*>(g.segment.bytes(page_of(g.h, id), page_size));
    const Id stop = std::min(end, page_end);
    pool::BatchFreer freer(g);
    for (; id < stop && g.room() > 160; ++id) {
      const Entry& popped = entries[id % fifo_page_entries];
      if (popped.removed_at != 0) continue;
      if (pinned || has_reader(g.h, popped.body())) [[unlikely]] {
        release_block(g, popped.body());
      } else {
        freer.add(popped.block, popped.body().size);
      }
    }
    freer.flush();
    g.set(g.h.swept, id);
    if (id == page_end) drop_page(g, id - 1, entries[0].revision);
    g.commit();
  }
}

void trim(Guard& g) {
  if (g.h.swept != g.h.tail) return;
  for (Id id = g.h.tail; page_of(g.h, id) != 0; id += fifo_page_entries) {
    drop_page(g, id, 0);
    g.commit();
  }
}

}  // namespace tabq::ring::fifo
