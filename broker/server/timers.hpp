/// Queues the repeats of a tab that has no owner to do so.
#pragma once

#include "tab.hpp"

namespace tabq::broker {

/// Whether a tab with these attributes, encoded as in queue/tags.hpp, has something to do with no client: a
/// repeat, or `autostart`.
bool acts_by_itself(std::string_view attributes);

/// Queues what is due, and notes in `tab.repeats` when to look again. It takes the lock only then, or when
/// the tab has changed. For the thread that tends the tab.
void queue_due_repeats(ServedTab& tab);

}  // namespace tabq::broker
