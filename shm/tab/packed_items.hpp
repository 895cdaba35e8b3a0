/// Copies of items that take little more memory than their bytes. Each is its Record, less leading zeros,
/// then its data and its tags. They never leave the process, so the form may change freely.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "shm/queue/store.hpp"

namespace tabq::queue {

/// Appends to the last chunk, or starts one, so that no chunk is ever copied to make it larger.
void pack_item(const ring::Segment& segment, const Record& record, std::vector<std::string>& chunks);

/// Takes the first item off what is left of a chunk.
void unpack_item(std::string_view& chunk, Item& item);

}  // namespace tabq::queue
