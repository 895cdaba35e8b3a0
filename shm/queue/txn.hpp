/// Txn: a client's lock and transaction (ring/guard.hpp) on a tab. `h` is the segment's header, `q` the
/// queue's root and `slot` the client's index. Functions that take a Txn commit unless they say otherwise.
#pragma once

#include "layout.hpp"
#include "shm/ring/guard.hpp"

namespace tabq::queue {

inline Root& root_of(ring::Header& h) { return *reinterpret_cast<Root*>(&h + 1); }
inline Root& root_of(const ring::Segment& segment) { return root_of(segment.header()); }

using tabq::text_of;

class Txn;

/// Runs the recorded BulkChange to its end. Ids that it adds are appended to `ids`, which must have capacity.
void finish_bulk_change(Txn& t, std::vector<Id>* ids = nullptr);

class Txn : public ring::Guard {
 public:
  Txn(ring::Segment& locked, u32 own_slot, ring::Role role = ring::Role::other)
      : Guard(locked, role), q(root_of(locked)), slot(own_slot) {
    if (q.bulk.steps != 0) [[unlikely]]
      finish_bulk_change(*this);
  }

  [[nodiscard]] const std::string& tab() const { return segment.name(); }

  Root& q;
  const u32 slot;
};

inline std::string_view text_of(const ring::Segment& segment, const Block& block) {
  if (block.ref == 0) return {};
  return {segment.bytes(block.ref, block.size), block.size};
}

inline std::string_view data_of(const ring::Segment& segment, const Record& record) {
  return {segment.bytes(record.block, record.size), record.size};
}

inline std::string_view tags_of(const ring::Segment& segment, const Record& record) {
  return {segment.bytes(record.block, u64{record.size} + record.tags_size) + record.size, record.tags_size};
}

}  // namespace tabq::queue
