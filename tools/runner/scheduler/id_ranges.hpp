/// A set of ids that is small while most of them are consecutive.
#pragma once

#include <map>
#include <string>

#include "tabq/types.hpp"

namespace tabq::runner {

class IdRanges {
 public:
  /// Reads what text() gave. It stops at anything else.
  explicit IdRanges(const std::string& text = {});

  [[nodiscard]] bool contains(Id id) const;
  /// Returns false if it was there already.
  bool insert(Id id);
  /// The first and last id of each range, the highest range first, as far as they fit in `most_bytes`.
  [[nodiscard]] std::string text(std::size_t most_bytes) const;

 private:
  std::map<Id, Id, std::greater<>> last_by_first_;
};

}  // namespace tabq::runner
