/// `tabq accept`: merges the results branch into the user's.
#pragma once

#include "tab_results.hpp"

namespace tabq::runner {

struct Accepted {
  std::size_t commits = 0;
  std::string into;  ///< A branch's short name, or "HEAD".
  bool fast_forward = false;
  std::size_t set_aside = 0;  ///< How many items stay in the review.
};

/// Merges in the checkout around `directory` if that is one of the tab's repository, and otherwise in the one
/// where the workers ran. Throws Code::conflict, having changed nothing, if the merge needs a person.
Accepted accept(TabResults& results, const std::string& directory);

}  // namespace tabq::runner
