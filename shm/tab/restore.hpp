/// Filling a new segment with what a journal held.
#pragma once

#include <deque>
#include <memory>

#include "snapshot.hpp"

namespace tabq::queue {

struct StoredItem {
  Record record;  ///< Its block, sizes, claimer and place mean nothing here.
  bool in_fifo = false;
  std::string_view data;
  std::string_view tags;
};

/// A whole tab. It only refers to its text.
struct Image {
  std::string name;
  u64 segment = 0;  ///< The one that it was captured from, or 0 for a new tab.
  TabState state;
  std::deque<StoredItem> items;  ///< By rising id. A deque, so that it grows into what the replay frees.
  std::vector<StoredTurn> turns;
};

/// Revisions jump by this at each rebuild, so that none of a lost epoch is met again.
inline constexpr Revision epoch_revisions = Revision{1} << 36;

/// Makes the segment at `path`. Claimed items are queued again. An item that was in a turn stays active:
/// its owner may be alive. Code::damaged if the image contradicts itself.
std::unique_ptr<ring::Segment> restore(const std::string& path, const Image& image);

}  // namespace tabq::queue
