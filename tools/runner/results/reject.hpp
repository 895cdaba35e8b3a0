/// `tabq reject`: takes items' commits off the results branch.
#pragma once

#include "tab_results.hpp"

namespace tabq::runner {

struct Rejected {
  std::vector<Id> items;     ///< Less those that were rejected already.
  std::size_t replayed = 0;  ///< How many later commits were made again.
  std::size_t waiting = 0;   ///< How many items wait again for the rejected ones.
};

/// Rejects all of the items or none. Throws Code::conflict, naming them, if others need them.
Rejected reject(TabResults& results, const std::set<Id>& ids);

/// Logs the items of a reject() that was killed after it had moved the branch.
void complete_rejection(TabResults& results);

}  // namespace tabq::runner
