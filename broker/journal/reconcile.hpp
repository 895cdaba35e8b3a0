/// Repairs a salvaged tab. Valid records can contradict each other once those between them are lost.
#pragma once

#include "shm/tab/restore.hpp"

namespace tabq::broker {

/// Changes `image` so that queue::restore() accepts it. Returns a sentence for each kind of change.
std::vector<std::string> reconcile(queue::Image& image);

}  // namespace tabq::broker
