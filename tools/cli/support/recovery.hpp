/// The step that comes before a verb changes an item that a worker has set aside.
#pragma once

#include "tabq/tabq.hpp"

namespace tabq::cli {

/// Returns whether the item is set aside. If its worker was killed, this first keeps its files. Throws
/// Code::conflict if the item turns out to have landed, and so is logged.
bool recover_if_set_aside(Tab& tab, Id id);

}  // namespace tabq::cli
