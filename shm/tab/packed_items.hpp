/// Compact copies of items, for PackedListing. Each is its Record without each word's high zero bytes, then
/// its data and its attributes. They never leave the process, so the format may change freely.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "shm/queue/store.hpp"

namespace tabq::queue {

/// Appends an item to the last chunk, or starts a new chunk, so that none is ever reallocated.
void pack_item(const ring::Segment& segment, const Record& record, std::vector<std::string>& chunks);

/// Removes the first item from `chunk`, and stores it in `item`.
void unpack_item(std::string_view& chunk, Item& item);

}  // namespace tabq::queue
