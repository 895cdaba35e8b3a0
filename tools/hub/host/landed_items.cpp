#include "landed_items.hpp"

#include "tabq/work.hpp"
#include "tools/runner/recovery/recovery.hpp"

namespace tabq::hub {

Change log_landed(const Backlog& backlog, const std::vector<git::LoggedCommit>& commits) {
  std::map<Id, const Turn*> last_turns;
  for (const Turn& turn : backlog.turns) last_turns[turn.id] = &turn;

  Change change;
  for (const git::LoggedCommit& commit : commits) {
    const StoredItem* item = backlog.find(commit.item);
    const Turn* logged = last_turns[commit.item];
    if (item != nullptr && is_set_aside(*item)) {
      change.edits.push_back({item->id, item->revision});
      change.turns.push_back(runner::turn_as_landed(*item, commit.id));
    } else if (item == nullptr && logged != nullptr && logged->outcome != Outcome::ok) {
      change.edits.push_back({logged->id, 0});
      change.turns.push_back(runner::turn_as_landed(
          {.id = logged->id, .data = logged->data, .attributes = logged->attributes}, commit.id));
    }
  }
  return change;
}

}  // namespace tabq::hub
