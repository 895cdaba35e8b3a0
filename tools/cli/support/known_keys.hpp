/// Finds items by key even after they have finished. A push compares its key with unfinished items only.
#pragma once

#include <map>
#include <set>
#include <string>

#include "tabq/tabq.hpp"

namespace tabq::cli {

struct KeyedItem {
  Id id = 0;
  std::string text;
};

/// The latest item with each of `keys`, of those in the queue, the log or the review.
std::map<std::string, KeyedItem> find_keys(Tab& tab, const std::set<std::string>& keys);

}  // namespace tabq::cli
