/// Records that are each sound can contradict each other, once those between them are lost.
#pragma once

#include "shm/tab/restore.hpp"

namespace tabq::broker {

/// Changes an image until restore() takes it. Returns a sentence for each kind of change.
std::vector<std::string> reconcile(queue::Image& image);

}  // namespace tabq::broker
