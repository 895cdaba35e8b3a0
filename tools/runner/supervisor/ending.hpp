/// Ends workers or their turns from another process, for `tabq kill` and `tabq cancel`.
#pragma once

#include "tabq/tabq.hpp"

namespace tabq::runner {

/// How long a worker has to end its turn and keep its work, before it is killed and that is left to
/// recover().
inline constexpr Millis stop_grace{10'000};

/// Ends every worker of the tab, and the commands that started them. Returns how many there were, once they
/// and all that they started are gone.
std::size_t end_workers(Tab& tab);

/// Returns once no worker has the item. Throws Code::conflict if none had it.
void cancel_item(Tab& tab, Id id);

}  // namespace tabq::runner
