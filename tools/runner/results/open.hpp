/// `tabq open`: gives a person a workspace with an item's work.
#pragma once

#include "tab_results.hpp"

namespace tabq::runner {

struct Opened {
  std::string directory;
  /// The command that resumes the item's conversation in a terminal. Empty if there is none.
  std::vector<std::string> conversation;
  std::vector<std::string> env;  ///< NAME=VALUE entries for what runs there.
  /// The workspace is the person's while any process has this descriptor. Empty if the item ran in place.
  Fd visit;
};

/// Makes the workspace ready, or joins it if the item is open already. From then on, each TabResults keeps
/// what has changed there as the item's work. Throws as continued_item() does.
Opened open_item(TabResults& results, Id id);

}  // namespace tabq::runner
