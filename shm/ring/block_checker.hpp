/// The ring's half of the checker: every allocated block has exactly one owner, and no other is in use.
#pragma once

#include <vector>

#include "guard.hpp"

namespace tabq::ring {

/// Throws Code::damaged with `what` unless `holds`. It does not mark the segment.
void expect(bool holds, const char* what);

class BlockChecker {
 public:
  explicit BlockChecker(const Guard& g);

  /// Counts a block as owned.
  void own(Ref ref, u64 size);
  /// Owns a stack's pages, and returns its words.
  std::vector<u64> add_stack(Ref stack);
  /// Adds what the ring itself owns, and compares the whole with the allocator.
  void finish();

 private:
  void add_ring_blocks();

  const Guard& g_;
  std::vector<Block> owned_;
};

}  // namespace tabq::ring
