/// Making a segment whole after a thread has died with a lock. Repeating any of this is harmless, so the
/// caller may itself die at any point.
#include "fifo.hpp"

namespace tabq::ring {
namespace {

/// A push at the producers' end commits by stamping its first entry. This does what follows that store or, if
/// it was not made, takes back what came before.
void recover_push(Segment& segment) {
  Header& h = segment.header();
  Progress pushed = h.producers.progress.load();
  const Id first = h.tail + pushed.items;
  if (fifo::stamped_entry(segment, first) == nullptr) {
    for (Id id = first + 1; id < first + fifo::most_pushed_at_once; ++id) {
      if (Entry* entry = fifo::stamped_entry(segment, id)) fifo::stamp(*entry, 0);
    }
    return roll_back(segment);
  }
  next_store();
  h.undo.count = 0;
  for (Id id = first; id < first + fifo::most_pushed_at_once; ++id) {
    const Entry* entry = fifo::stamped_entry(segment, id);
    if (entry == nullptr) break;
    pushed = pushed.plus(1, entry->size);
  }
  next_store();
  h.producers.progress.store(pushed);
}

}  // namespace

void recover(Segment& segment) {
  Header& h = segment.header();
  if (h.undo.of_producers == 0) roll_back(segment);
  recover_push(segment);
  // The dead process may have committed and then woken nobody.
  for (Futex* futex : {&h.change, &h.work}) {
    next_store();
    wake(*futex, ++futex->value);
  }
}

}  // namespace tabq::ring
