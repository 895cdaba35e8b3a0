#include "reject.hpp"

#include <fmt/ranges.h>

#include <iterator>
#include <sstream>

#include "base/text/fail.hpp"
#include "replay.hpp"
#include "review.hpp"
#include "tabq/dependency_tracker.hpp"
#include "tabq/work.hpp"

namespace tabq::runner {
namespace {

/// Lists the items of a rejection from before the branch moves until they are logged.
constexpr std::string_view intent_file = "rejecting";

/// Each running item that depends on one of `ids`, with that one.
std::map<Id, Id> running_dependents(Tab& tab, const std::set<Id>& ids) {
  std::map<Id, Id> running;
  tab.packed_items().value().each([&](const Item& item) {
    if (item.state != State::active) return;
    if (const auto awaited = first_awaited(item.attributes, tab.name(), ids)) running[item.id] = *awaited;
  });
  return running;
}

/// The steps after the branch has moved. Any of them may have been done already.
std::size_t log_rejected(TabResults& results, const std::set<Id>& ids, Time accepted_at) {
  Tab& tab = results.tab;
  std::map<Id, Outcome> logged;
  for (const auto& turn : tab.history().value()) logged[turn.id] = turn.outcome;
  for (const Id id : ids) {
    auto turn = results.work.load(id);
    if (!turn) continue;
    if (turn->outcome != Outcome::rejected) {
      turn->outcome = Outcome::rejected;
      turn->started_at = turn->ended_at = std::max({clock::utc(), turn->ended_at, accepted_at + Millis(1)});
      turn->detail.clear();
      results.work.save(*turn);
    }
    if (logged[id] != Outcome::rejected) tab.log(*turn).value();
  }
  tab.sync().value();
  const auto waiting = make_dependents_wait(tab.name(), std::vector(ids.begin(), ids.end())).value();
  // A worker may have taken a dependent since the last look. It cannot have landed, as the branch is locked.
  for (const auto& [id, awaited] : running_dependents(tab, ids)) {
    if (tab.cancel(id).ok())
      results.tell(fmt::format("item {} is cancelled, as it depends on item {}", id, awaited));
  }
  checked(::unlink((results.work / intent_file).c_str()), "delete", results.work / intent_file);
  return waiting;
}

/// The caller has locked the branch.
void complete_intent(TabResults& results) {
  const auto intent = read_file(results.work / intent_file);
  if (!intent) return;
  std::istringstream words(*intent);
  const std::set<Id> ids{std::istream_iterator<Id>(words), {}};
  const auto found = results.survey();
  if (std::ranges::any_of(found.commits, [&](const auto& commit) { return ids.contains(commit.item); })) {
    ::unlink((results.work / intent_file).c_str());
  } else {
    log_rejected(results, ids, found.accepted_at);
  }
}

/// Returns false if the item is rejected already, and throws if it cannot be. `item` is its entry, if any.
bool check_rejectable(const TabResults& results, const Review& seen, Id id, const ItemResult* item) {
  const std::string& tab = results.tab.name();
  const std::string number = std::to_string(id);
  if (item != nullptr && item->being_revised) {
    fail(Code::conflict, "item {} is being revised; first {}, or {} if that runs", id,
         hint("rm", tab, number), hint("cancel", tab, number));
  }
  if (item != nullptr && work_facts(item->turn).earlier_result_stands) {
    fail(Code::conflict, "newer work of item {} is set aside; first give that up with {}", id,
         hint("skip", tab, number));
  }
  if (item != nullptr && item->standing == ItemResult::Standing::set_aside) {
    fail(Code::conflict, "item {} is set aside, so nothing of it has landed; {} gives it up", id,
         hint("skip", tab, number));
  }
  if (seen.queue.contains(id)) {
    fail(Code::conflict, "item {} has not finished; {} removes it, and {} ends its turn", id,
         hint("rm", tab, number), hint("cancel", tab, number));
  }
  const auto turn = item != nullptr ? item->turn : last_result(results, id);
  if (!turn) fail(Code::not_found, "no worker of tab \"{}\" has finished an item {}", tab, id);
  if (turn->outcome == Outcome::rejected) return false;
  if (turn->outcome != Outcome::ok) {
    fail(Code::conflict, "item {} ended as {}, so nothing of it has landed", id, name(turn->outcome));
  }
  if (item == nullptr)
    fail(Code::conflict, "item {} is accepted already; `git revert` takes a commit back", id);
  if (item->standing == ItemResult::Standing::finished && !work_facts(*turn).unchanged) {
    results.need_repository();
    fail(Code::conflict, "item {} ran in place, so it has no commit to take back", id);
  }
  return true;
}

/// Works out the branch without some items, and which others stand in the way. Changes no ref.
class Rejection {
 public:
  Rejection(TabResults& results, const Review& seen)
      : results_(results), seen_(seen), tab_(results.tab.name()) {
    for (const auto& item : seen.items) items_[item.turn.id] = &item;
  }

  [[nodiscard]] const ItemResult* find(Id id) const { return items_.contains(id) ? items_.at(id) : nullptr; }

  /// Returns what leads to the branch's new tip, if that changes. Throws if other items are in the way.
  const std::optional<Replay>& plan(const std::set<Id>& ids) {
    gone_ = ids;
    for (const Id id : ids) leave_out(id);
    check_running();
    const auto& commits = seen_.branch.commits;
    auto at = std::ranges::find_if(commits, [&](const auto& commit) { return gone_.contains(commit.item); });
    if (at != commits.end()) {
      if (!is_linear({at, commits.end()})) {
        fail(Code::conflict,
             "nothing was rejected: {} has a merge after item {}; use `git rebase` or `git revert`",
             results_.branch->name(), at->item);
      }
      results_.branch->check_movable();
      replay_.emplace(results_.tab, *results_.repository, at->parents.front(), results_.tell);
      for (; at != commits.end(); ++at) {
        if (!gone_.contains(at->item)) replay(*at);
      }
    }
    check_running();
    if (!obstacles_.empty()) refuse(ids);
    return replay_;
  }

 private:
  /// Also leaves out all that depends on the item, directly or not.
  void leave_out(Id first) {
    for (std::vector<Id> next{first}; !next.empty();) {
      const Id id = next.back();
      next.pop_back();
      gone_.insert(id);
      for (const auto& [other, item] : items_) {
        if ((item->turn.outcome != Outcome::ok && !item->landed) || gone_.contains(other)) continue;
        if (!first_awaited(item->turn.attributes, tab_, {id})) continue;
        gone_.insert(other);
        next.push_back(other);
        if (item->landed) obstacles_.push_back(fmt::format("item {} depends on item {}", other, id));
      }
    }
  }

  void check_running() {
    std::string text;
    for (const auto& [id, awaited] : running_dependents(results_.tab, gone_)) {
      text += fmt::format("\n  item {} depends on item {}; wait for it, or {}", id, awaited,
                          hint("cancel", tab_, std::to_string(id)));
    }
    if (!text.empty())
      throw Failure(Code::conflict, "nothing was rejected, as running work needs it:" + text);
  }

  void replay(const git::LoggedCommit& commit) {
    const auto obstacle = attempt([&] { return replay_->add(commit); });
    if (!obstacle.ok()) fail(obstacle.error().code, "nothing was rejected, as {}", obstacle.error().message);
    if (!obstacle.value()) return;
    obstacles_.push_back(obstacle.value()->sentence);
    if (commit.item != 0) leave_out(commit.item);
  }

  [[noreturn]] void refuse(const std::set<Id>& ids) const {
    std::string text =
        fmt::format("nothing was rejected, as later work needs item{} {}:", ids.size() == 1 ? "" : "s",
                    fmt::join(ids, ", "));
    for (const auto& obstacle : obstacles_) text += "\n  " + printable(obstacle);
    if (gone_.size() == ids.size()) throw Failure(Code::conflict, text);
    throw NeededByOthers(text, {gone_.begin(), gone_.end()});
  }

  TabResults& results_;
  const Review& seen_;
  const std::string tab_;
  std::map<Id, const ItemResult*> items_;
  std::set<Id> gone_;  ///< The items to reject, and those that cannot stay without them.
  std::vector<std::string> obstacles_;
  std::optional<Replay> replay_;
};

}  // namespace

void complete_rejection(TabResults& results) {
  if (!read_file(results.work / intent_file)) return;
  const Fd lock = results.lock_branch();
  complete_intent(results);
}

bool can_reject(const TabResults& results, const Review& seen, const ItemResult& item) {
  const auto rejectable = attempt([&] { return check_rejectable(results, seen, item.turn.id, &item); });
  return rejectable.ok() && rejectable.value();
}

Rejected reject(TabResults& results, const std::set<Id>& ids, const Guard& guard) {
  const Fd lock = results.lock_branch();
  complete_intent(results);
  const Review seen = review(results);
  if (guard) guard(seen);
  Rejection rejection(results, seen);
  std::set<Id> chosen;
  std::vector<const ItemResult*> items;
  for (const Id id : ids) {
    const ItemResult* item = rejection.find(id);
    if (!check_rejectable(results, seen, id, item)) continue;
    chosen.insert(id);
    items.push_back(item);
  }
  if (chosen.empty()) return {};
  const auto& replay = rejection.plan(chosen);

  for (const ItemResult* item : items) {
    const auto record = results.work.load(item->turn.id);
    if (!record || record->outcome != Outcome::ok) results.work.save(item->turn);
  }
  write_file_synced(results.work / intent_file, fmt::format("{}\n", fmt::join(chosen, " ")));
  if (replay && !results.branch->rewrite(seen.branch.tip.value(), replay->tip(), "reject")) {
    ::unlink((results.work / intent_file).c_str());
    fail(Code::conflict, "nothing was rejected, as {} has just been moved; try again",
         results.branch->name());
  }
  const auto waiting = log_rejected(results, chosen, seen.branch.accepted_at);
  if (replay) replay->save_commits();
  // So that `tabq diff` shows the work on any machine. This one has it in any case.
  for (const Id id : replay&& results.branch->remote() != nullptr ? chosen : std::set<Id>())
    (void)attempt([&] { results.branch->remote()->push_kept(id); });
  return {{chosen.begin(), chosen.end()}, replay ? replay->count() : 0, waiting};
}

}  // namespace tabq::runner
