/// Txn: a client's locks and transaction (ring/guard.hpp) on a tab. `h` is the segment's header, `q` the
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

/// Adds the ends' progress to the header's cursors, and gives their claims nodes. Never fails for lack of
/// space.
void fold_ends(Txn& t);
/// These take and give up EndClaims::reserve. Taking it does nothing if there is no space.
void add_claim_reserve(Txn& t);
void free_claim_reserve(Txn& t);

class Txn : public ring::Guard {
 public:
  Txn(ring::Segment& locked, u32 own_slot) : Guard(locked), q(root_of(locked)), slot(own_slot) {
    if (q.bulk.steps != 0) [[unlikely]]
      finish_bulk_change(*this);
    if ((h.producers.progress.load().items | h.consumers.progress.load().items | q.end_claims.in_use) != 0 ||
        ring::was_interrupted(h)) {
      fold_ends(*this);
    }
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
