#include "timers.hpp"

#include <algorithm>

#include "shm/queue/tags.hpp"
#include "shm/turns/advance.hpp"
#include "shm/turns/repeats.hpp"
#include "tabq/clock.hpp"

namespace tabq::broker {

bool acts_by_itself(std::string_view attributes) {
  auto autostart = queue::find_tag(attributes, "autostart");
  if (!autostart)
    autostart = queue::find_tag(queue::find_tag(attributes, "defaults").value_or(""), "autostart");
  return autostart == "true" ||
         std::ranges::any_of(queue::decode_tags(attributes),
                             [](const auto& attribute) { return attribute.first.starts_with("every."); });
}

void queue_due_repeats(ServedTab& tab) {
  const std::uint32_t changes = tab.segment->header().change.value.load();
  const Time now = clock::utc();
  if (!tab.repeats.due(changes, now)) return;
  queue::Txn t(*tab.segment, ring::broker_slot);
  std::optional<Time> next;
  if (t.q.agent.owner == 0 && !queue::repeats(t).empty()) {
    queue::advance(t);
    for (const Repeat& repeat : queue::repeats(t))
      next = std::min(next.value_or(Time::max()), repeat.next_at);
  }
  tab.repeats = {changes, next};
}

}  // namespace tabq::broker
