/// Checks the allocator for leaks and double use: the blocks in use must be exactly those that something
/// refers to, each from one place. tab/checker.hpp adds the queue's blocks.
#pragma once

#include <vector>

#include "guard.hpp"

namespace tabq::ring {

/// Throws Code::damaged, naming `what`, unless `ok`. Does not mark the segment as damaged.
void expect(bool ok, const char* what);

class BlockChecker {
 public:
  explicit BlockChecker(const Guard& g);

  void add(Ref ref, u64 size);
  /// Adds a stack's pages, and returns the words in it.
  std::vector<u64> add_stack(Ref stack);
  /// Adds the blocks of the FIFO, the pins and the deferred frees, and compares all with the allocator.
  void finish();

 private:
  void add_ring_blocks();

  const Guard& g_;
  std::vector<Block> owned_;
};

}  // namespace tabq::ring
