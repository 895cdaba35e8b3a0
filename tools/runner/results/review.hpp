/// Each item's result, and where its work is now.
#pragma once

#include "tab_results.hpp"

namespace tabq::runner {

struct ItemResult {
  enum class Standing : std::uint8_t {
    set_aside,
    dropped,    ///< It had landed, and the user took its commit off the branch with git.
    on_branch,  ///< Its commit waits to be accepted.
    finished,   ///< It has no commit to accept.
  };
  [[nodiscard]] bool needs_person() const {
    return standing == Standing::set_aside || standing == Standing::dropped;
  }

  /// Whether accept would merge a result of the item's, and leave newer work behind.
  [[nodiscard]] bool has_unmerged_work() const { return edited || (landed && needs_person()); }

  Turn turn;  ///< How its last attempt ended.
  Standing standing = Standing::finished;
  /// The commit with its work, on the branch or not.
  std::optional<git::Commit> commit;
  /// Its unaccepted commit on the branch. An item that is set aside has one if its newer work was to replace
  /// it.
  std::optional<git::Commit> landed;
  bool being_revised = false;  ///< It is queued or running, to replace this result.

  // Set by measure().
  git::DiffStat stat;
  git::DiffStat landed_stat;
  bool edited = false;  ///< It ended ok, and has since been changed through `tabq open`.
};

struct Review {
  struct Queued {
    bool running = false;
    std::string after;  ///< Its tag::after.
    bool job = false;   ///< See is_set_aside_job().
  };
  /// Null if the item is not in `items`.
  [[nodiscard]] const ItemResult* find(Id id) const;

  /// Every item since the last accept, those that need a person first, and otherwise by id.
  std::vector<ItemResult> items;
  git::Results branch;
  std::map<Id, Queued> queue;  ///< All the items in the queue.
  std::vector<Turn> history;
  std::string finished_keys;  ///< For clear_from_review().
};

/// Is given the review on which a change will act, with the branch locked, and throws to stop the change.
using Guard = std::function<void(const Review& seen)>;

Review review(TabResults& results);

/// Finds the work that is not on the branch, and sets each ItemResult::stat, with a few git processes in all.
void measure(const TabResults& results, std::vector<ItemResult>& items);

/// A line of Review::finished_keys.
std::string attempt_key(const Turn& turn);
/// Takes the items that are not in the queue, and have no commit to accept, out of later reviews.
void clear_from_review(const WorkDir& work, const Review& seen);

/// Whether consumers set the item aside, so that it has no transcript, conversation or work to go on from.
bool is_set_aside_job(const Item& item);

/// How the last attempt at an item that is set aside ended.
Turn turn_of_set_aside(const Item& item);
/// Work of the item that was kept from this time on is newer than its commit, and belongs to this turn.
Time kept_since(const Turn& turn);

/// How a worker's last attempt at an item that has left the queue ended, or nothing if none had it.
std::optional<Turn> last_result(const TabResults& results, Id id);

/// The commit with the item's work. For a running item, that is its work so far. Throws, saying why, if there
/// is none, but returns nothing if the item changed nothing.
std::optional<git::Commit> find_work(TabResults& results, Id id);
/// The item's commit that accept would merge, though it may have newer work. Throws if it has none.
git::Commit find_landed(TabResults& results, Id id);

/// Whether retry() takes this item of `seen`.
bool can_retry(const Review& seen, const ItemResult& item);
/// Does the action, which is a retry of one item. One that has left the queue without a commit that counts
/// is queued again under its old id, to run afresh. The caller syncs the tab.
void retry(TabResults& results, const Action& action);

}  // namespace tabq::runner
