#include "known_keys.hpp"

#include "tabq/work.hpp"
#include "tools/runner/records/work_dir.hpp"

namespace tabq::cli {

std::map<std::string, KeyedItem> find_keys(Tab& tab, const std::set<std::string>& keys) {
  std::map<std::string, KeyedItem> found;
  if (keys.empty()) return found;
  const auto take = [&](const auto& item) {
    const std::string key(value_of(item.attributes, tag::key));
    if (keys.contains(key) && found[key].id < item.id) found[key] = {item.id, item.data};
  };
  // An item goes from the queue to the log, so read in this order it is missed in neither.
  tab.packed_items().value().each(take);
  std::set<Id> logged;
  for (const Turn& turn : tab.history().value()) {
    take(turn);
    logged.insert(turn.id);
  }
  // A worker's record outlives the log while its item is not accepted.
  const runner::WorkDir work(tab.name());
  for (const Id id : work.items()) {
    const auto turn = logged.contains(id) ? std::nullopt : work.load(id);
    if (turn && turn->outcome == Outcome::ok) take(*turn);
  }
  return found;
}

}  // namespace tabq::cli
