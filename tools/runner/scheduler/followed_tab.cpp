#include "followed_tab.hpp"

#include <iterator>
#include <sstream>

namespace tabq::runner {
namespace {

constexpr std::string_view ok_ids_tag = "after.ok";
/// Some 2,500 ranges. The tab's settings share the room for attributes.
constexpr std::size_t ok_ids_bytes = limits::attribute_bytes / 8;

std::vector<Id> ids_in(const std::string& list) {
  if (list.empty()) return {};
  std::istringstream numbers(list);
  return {std::istream_iterator<Id>(numbers), {}};
}

}  // namespace

void FollowedTab::catch_up() {
  // The feed moves on only once nothing more can fail.
  ChangeFeed feed = feed_;
  auto changes = feed.read(tab_).value();
  if (changes.complete) {
    ok_ = IdRanges(tab_.attributes().value()[std::string(ok_ids_tag)]);
    waiting_.clear();
    merged_into_.clear();
    not_ok_.clear();
    unsaved_turns_ = unsaved_bytes_ = 0;
    news_ = {.rearranged = true};
  }
  feed_ = feed;
  for (auto& item : changes.items) note(std::move(item));
  for (const auto& turn : changes.turns) note(turn);
}

void FollowedTab::note(ChangeFeed::Entry item) {
  for (const Id part : ids_in(item.merged)) merged_into_[part] = item.id;
  const auto known = waiting_.find(item.id);
  if (item.after) {
    news_.rearranged |= known == waiting_.end() || known->second != item;
    waiting_.insert_or_assign(Id(item.id), std::move(item));
  } else if (known != waiting_.end()) {
    news_.rearranged |= known->second.failure.has_value();
    waiting_.erase(known);
  }
}

void FollowedTab::note(const ChangeFeed::Ended& turn) {
  auto ids = ids_in(turn.merged);
  ids.push_back(turn.id);
  bool unsaved = unsaved_turns_ > 0;
  for (const Id id : ids) {
    waiting_.erase(id);
    merged_into_.erase(id);
    if (turn.outcome == Outcome::ok) {
      unsaved |= ok_.insert(id);
    } else {
      not_ok_[id] = turn.outcome;
    }
    news_.ended.emplace_back(id, turn.outcome);
  }
  unsaved_turns_ += unsaved ? 1 : 0;
  unsaved_bytes_ += unsaved ? turn.bytes : 0;
}

Id FollowedTab::survivor_of(Id id) const {
  const auto merged = merged_into_.find(id);
  return merged != merged_into_.end() ? merged->second : id;
}

std::optional<FollowedTab::Whereabouts> FollowedTab::recall(Id id) const {
  if (ok_.contains(id)) return Whereabouts{.outcome = Outcome::ok};
  if (const auto turn = not_ok_.find(id); turn != not_ok_.end()) return Whereabouts{.outcome = turn->second};
  const auto item = waiting_.find(survivor_of(id));
  if (item != waiting_.end()) return Whereabouts{.in_queue = true, .waits = &item->second};
  if (merged_into_.contains(id)) return Whereabouts{.in_queue = true};
  return {};
}

FollowedTab::Whereabouts FollowedTab::find(Id id) {
  if (const auto known = recall(id)) return *known;
  const auto item = tab_.item(id);
  if (item.ok()) return {.in_queue = true};
  if (item.error().code != Code::not_found) throw Failure(item.error());
  // The item has left the queue, so only a log that is read after that can tell how.
  catch_up();
  return recall(id).value_or(Whereabouts{});
}

void FollowedTab::save_outcomes() {
  if (unsaved_turns_ < limits::history_turns / 4 && unsaved_bytes_ < limits::history_bytes / 4) return;
  tab_.set_attribute(ok_ids_tag, ok_.text(ok_ids_bytes)).value();
  unsaved_turns_ = unsaved_bytes_ = 0;
}

}  // namespace tabq::runner
